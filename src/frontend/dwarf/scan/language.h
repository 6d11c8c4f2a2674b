// The source language of a unit.
//
// DW_AT_language usually says it. But a compiler whose language has no code of its own, or had none
// when it was written, claims to be C or C++, and only DW_AT_producer gives it away.
#pragma once

#include "model/toolchain.h"

enum {
    NO_LOWER_BOUND = -1,
};

struct source_language {
    enum language language;
    const char *name; // of a LANGUAGE_OTHER; or NULL
    int lower_bound;  // of an array that states none (DWARF 5, table 7.17); or NO_LOWER_BOUND
    bool lists_all_fields;
};

// `code` is 0 and `producer` NULL where the unit states none.
const struct source_language *language_identify(uint64_t code, const char *producer);

bool language_is_assembly(uint64_t code);
