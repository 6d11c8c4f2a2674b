// Takes from a compiler's command line what can change a layout, and nothing else.
//
//   cc -DWIDE -I../include -MD -MF a.d -g1 -o a.o -c a.c   ->   -DWIDE -I/src/build/../include
//
// The rest is left out for three reasons: it would write into the build folder, it would withhold
// debug info, or it would run a program that a file has named.
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/vector.h"
#include "model/toolchain.h"

// Splits as a POSIX shell does, at spaces and by quotes and backslashes, but expands nothing.
struct error *split_words(const char *text, struct arena *arena, string_list *words) MUST_CHECK;

// Zeroed, it is empty.
struct compile_flags {
    string_list words;
    const char *standards[LANGUAGE_CXX + 1]; // the last -std of each language, or NULL
    enum language language;                  // by -x; LANGUAGE_OTHER without one
    const char *plugin;                      // one that was left out, and might change a layout
};

void compile_flags_free(struct compile_flags *flags);

// Relative paths among the words start from `directory`. With NULL for that, the words are the
// user's own: they start from here, and those that are not known are kept.
struct error *compile_flags_add(struct compile_flags *flags, const string_list *words,
                                const char *directory, struct arena *arena) MUST_CHECK;
