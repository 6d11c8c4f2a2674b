// A command: its options, the words that explain it, and what it does. Each has a file of its own.
#pragma once

#include "cli/common_options.h"

struct run;

struct command {
    const char *name;         // NULL for the main command, which no word selects
    const char *summary;      // a few words, for lists of commands
    const char *const *usage; // what follows the name, once for each form; this ends in NULL
    const char *description;
    const char *const *examples;              // ends in NULL
    const struct option_table *const *tables; // ends in NULL

    // The struct that its own tables fill, as it is before they do.
    const void *defaults;
    size_t options_size;
    bool runs_program; // the first operand and all after it are a command line, and -o is its own

    // Refuses options that do not go together. `own` is the struct above.
    struct error *(*validate)(const struct common_options *common, const void *own);
    void (*run)(struct run *run, const void *own);
};

#define STRINGS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define TABLES(...) ((const struct option_table *const[]){__VA_ARGS__, NULL})

extern const struct command show_command, check_command, diff_command, locate_command,
    census_command, trace_command, replay_command;

// The main command comes first. It ends in NULL.
extern const struct command *const commands[];

// NULL if no command has this name.
const struct command *command_named(const char *word);

// For `validate`: refuses a command line that names no file.
struct error *require_paths(const struct common_options *common) MUST_CHECK;
