// The cures for a type that the debug info lacks.
//
// A cure has to work. So a compiler's option is proposed only for the compiler and the language
// that have it, and not where the unit's own list of options shows that it was already given.
#pragma once

#include "base/error.h"
#include "model/store.h"

// What would make the compilers of some units describe the classes that they only declare.
struct definition_cures {
    bool for_gcc, for_clang;
    bool drops_gcc_filter; // -femit-struct-debug-baseonly and its like
};

void definition_cures_note(struct definition_cures *cures, const struct toolchain *toolchain);

// All of these return `error`. This one's cure is "`first`, or build with ...".
struct error *definition_cures_add(struct error *error, const struct definition_cures *cures,
                                   const char *first);

// For a type that was asked for, and that is only declared or is not there at all. The store holds
// the toolchain of every unit that was read.
struct error *cure_missing_definition(struct error *error, const struct store *store,
                                      const char *name);
struct error *cure_missing_type(struct error *error, const struct store *store);
