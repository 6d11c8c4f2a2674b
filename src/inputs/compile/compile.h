// Source as input. A source file or header is compiled into a temporary object, with the flags that
// keep every type, and that object stands in for it under its name.
#pragma once

#include "inputs/inputs.h"

struct compile_options {
    string_list flags;         // each --cflags, not yet split into words
    const char *database_path; // --compile-commands, or NULL to search for one

    // Is given what a compiler printed when it failed.
    void (*on_compiler_messages)(const char *messages);
};

// As inputs_add_paths, but a path that is itself a source file is compiled; what a directory or
// list holds never is. The template instances that `query` names are instantiated.
void inputs_add_paths_or_sources(struct inputs *inputs, const struct compile_options *options,
                                 const struct query *query, const char *const *paths, size_t count,
                                 bool is_extra);
