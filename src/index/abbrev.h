// A unit's abbreviations, compiled into steps for the scanner.
//
// Most DIEs are only stepped over, and most of their attributes have a fixed size, so neighbouring
// ones fold into one addition. The DIEs that are kept have a second list of steps, which also
// stores the few attributes that the outline needs.
#pragma once

#include "index/outline.h"

enum slot {
    SLOT_NONE,
    SLOT_SIBLING,
    SLOT_NAME,
    SLOT_SECOND_NAME, // a linkage name, or the template that a parameter stands for
    SLOT_TYPE,
    SLOT_ORIGIN,
    SLOT_FILE,
    SLOT_LINE,
    SLOT_DECLARATION,
    SLOT_ARTIFICIAL,
    SLOT_VIRTUALITY,
    SLOT_FIRST_TRAIT,
    SLOT_COUNT = 32,
};

struct step {
    uint32_t skip; // bytes to pass before the value
    uint8_t layout, size, slot;
    uint64_t constant; // the value, if implicit; else the mask for an 8-byte load
};

struct plan {
    uint32_t first_step, step_count;
    uint32_t final_skip;
};

struct abbrev {
    struct plan skipping, reading;
    uint64_t trait_seed; // stands for which attributes the traits are
    uint16_t tag;        // 0 for a code that is not defined
    uint16_t flags;
    uint8_t role; // enum die_role
    uint8_t trait_count;
    uint8_t classes[SLOT_FIRST_TRAIT]; // enum form_class of each slot
    bool has_children;
    bool is_unknown; // it has a form that the steps cannot express
};

struct abbrev_table {
    VECTOR(struct abbrev) by_code;
    VECTOR(struct step) steps;
    bool describes_types; // false for -g1 output

    // What it was compiled from, so that units which share a table compile it once.
    uint64_t key;
};

// Returns false for a table that only the libdwarf walk can read.
bool abbrev_table_compile(struct abbrev_table *table, const struct unit *unit);
void abbrev_table_free(struct abbrev_table *table);
