// Chooses the compiler and its flags for a source file, and has it make an object with every type.
#pragma once

#include "inputs/compile/child.h"
#include "inputs/compile/compile.h"
#include "inputs/compile/database.h"

// What lasts from one file to the next. The caller sets the first two fields, and zeroes the rest.
struct compiler_setup {
    const struct compile_options *options;
    problem_list *problems; // receives notes

    struct compile_flags own_flags; // --cflags
    struct database *database;      // the latest
    struct map families;            // by command, whether it is clang
    struct map noted;
    struct arena arena;
};

struct error *compiler_setup_begin(struct compiler_setup *setup) MUST_CHECK;
void compiler_setup_free(struct compiler_setup *setup);

// How to compile one file as one language.
struct compilation {
    const char *path;
    enum language language;
    string_list command;    // up to the input
    const char *flags_from; // the file in the database whose flags it takes, or NULL
};

void compilation_free(struct compilation *compilation);

// The languages to try in turn; the second is LANGUAGE_OTHER where there is just one.
struct error *compiler_choose_languages(struct compiler_setup *setup, const char *path,
                                        enum language languages[2]) MUST_CHECK;

// The caller has set the path and the language.
struct error *compiler_prepare(struct compiler_setup *setup, struct compilation *compilation)
    MUST_CHECK;

// `appended` is code that follows the file's own, or NULL.
struct error *compiler_run(const struct compilation *compilation, const char *appended,
                           struct child_run *run) MUST_CHECK;
