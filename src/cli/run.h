// What every command shares: its options, its output, its messages and its exit code.
#pragma once

#include "cli/command.h"
#include "cli/output.h"
#include "gate/rules.h"
#include "render/page.h"

enum exit_code {
    EXIT_FINE = 0,
    EXIT_FINDINGS = 1,
    EXIT_BAD_INPUT = 2,
    EXIT_NOTHING = 3,
};

struct run {
    const struct command *command;
    struct common_options options;
    void *own_options;       // the command's
    string_list named_files; // that options other than -o name
    struct output output;
    problem_list problems; // not yet printed
    enum exit_code code;
    int program_code; // of a traced program
};

// If several apply, the exit code is the first of 2, 3 and 1.
void run_raise(struct run *run, enum exit_code code);

// Prints the error, if any, raises the exit code, and frees it. Returns whether there was none.
bool run_check(struct run *run, struct error *error);

// Prints the problems, raises the exit code by them, and empties the list.
void run_report_problems(struct run *run, problem_list *problems);

// From --config, or from .layoutdump.ini if there is one. `rules` must be freed after a failure
// too.
struct error *load_rules(const char *named_path, struct rules *rules) MUST_CHECK;

struct inputs_options run_inputs_options(struct run *run);

// With the given paths and those of --types-from added.
struct inputs *run_open_inputs(const struct run *run, struct inputs_options settings,
                               const char *const *paths, size_t count);

// A page that writes into the output, as the options say.
struct page run_page(struct run *run);

void print_note(const char *format, ...) PRINTF_LIKE(1);

// `run` is zeroed. Returns the exit code.
int run_command_line(struct run *run, int count, char **arguments);
