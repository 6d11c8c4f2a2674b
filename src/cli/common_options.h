// The options that several commands share. Each command lists the tables that apply to it.
#pragma once

#include "cli/option.h"
#include "inputs/compile/compile.h"

enum color {
    COLOR_AUTO,
    COLOR_ALWAYS,
    COLOR_NEVER,
};

struct common_options {
    string_list paths;       // the operands
    string_list extra_paths; // --types-from
    string_list kept_members;
    struct query query;
    struct locate_options locate;
    struct compile_options compile;
    enum debug_format from;
    const char *base_btf_path;
    const char *output_path;
    uint64_t threads; // or 0
    enum color color;
    bool ignores_intent;
    bool skips_index, verifies_index;
    bool wants_help, wants_version;
};

extern const struct option_table name_options;       // selects types by name
extern const struct option_table source_options;     // ... by where they are declared
extern const struct option_table file_options;       // ... and only where they come from files
extern const struct option_table input_options;      // source files, and debug formats
extern const struct option_table debug_file_options; // finds the debug info of a binary
extern const struct option_table reading_options;    // how types are read from it
extern const struct option_table output_options;
extern const struct option_table general_options;
