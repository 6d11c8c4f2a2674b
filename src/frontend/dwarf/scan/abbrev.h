// A unit's abbreviations, compiled for the scanner.
//
// Most attributes have a fixed size, so stepping over a DIE is mostly one addition. What an outline
// keeps of a DIE usually lies at fixed places too, and is then loaded without a branch: on a large
// program, mispredicted branches cost more than all else. Other DIEs are read step by step.
#pragma once

#include "frontend/dwarf/scan/outline.h"

// Where an attribute's value goes in an entry.
enum slot {
    SLOT_NONE,
    SLOT_NAME,
    SLOT_TYPE,
    SLOT_ORIGIN,
    SLOT_FILE,
    SLOT_LINE,
    SLOT_TRAIT,
    SLOT_SECOND_NAME, // a linkage name, or the template that a parameter stands for
    SLOT_DECLARATION,
    SLOT_ARTIFICIAL,
    SLOT_VIRTUALITY,
    SLOT_DEFAULT_ARGUMENT,
    SLOT_LOCATION, // of a variable
};

struct step {
    struct form form;
    uint16_t skip; // bytes to pass before the value
    uint8_t slot;
    uint64_t weight; // what a trait's value is multiplied by; the products are summed
};

struct plan {
    uint32_t first_step;
    uint16_t step_count, final_skip;
};

// A value of up to 4 bytes: the top of the word that ends at `end`. Zeroed, it reads as 0.
struct field {
    uint8_t end, bits;
};

enum {
    TRAIT_FIELDS = 3,
    USUAL_SIBLING_SIZE = 4,
    MAX_USUAL_SIZE = 28,
    MAX_LAYOUT_ATTRIBUTES = 8,
    CACHE_LINE = 64,
};

// The same in fewer instructions, where the word that starts at `start` is known to be there.
struct masked_field {
    uint32_t mask, start;
};

// The usual member or parameter has a fixed size, a name in .debug_str or none, and one trait.
// Its fields count from the start of the DIE, whose code is taken to have one byte.
struct usual_child {
    uint32_t tag; // 0 for any other DIE
    uint32_t size;
    struct masked_field name, type, line, trait;
    uint64_t trait_weight;
    uint64_t constant; // all that the abbreviation alone adds to its hash
};

// A DIE is barren if its children hold no type, and a final DW_AT_sibling says where they end.
enum barren_kind {
    BARREN_ALWAYS = 1,
    BARREN_IN_C = 2,
};

// All that is needed in order to pass a DIE without reading it.
struct stride {
    uint8_t size; // with a code of one byte; 0 if it varies
    int8_t depth_change;
    bool is_named_type;  // a record or a typedef; with values, an enum or a variable too
    uint8_t barren_kind; // or 0
};

#define END_OF_CHILDREN ((struct stride){.size = 1, .depth_change = -1})

enum abbrev_state {
    ABBREV_UNDEFINED,
    ABBREV_UNKNOWN, // it has a form that the steps cannot express
    ABBREV_READY,
};

// Each of the three parts starts a cache line, since most DIEs need only one or two of them.
struct abbrev {                                // NOLINT(clang-analyzer-optin.performance.Padding)
    _Alignas(CACHE_LINE) struct plan skipping; // what follows any leading name
    struct field fields[SLOT_TRAIT + TRAIT_FIELDS]; // by slot
    uint8_t state;                                  // enum abbrev_state
    uint8_t role;                                   // enum die_role
    uint8_t name_class;                             // enum form_class
    uint8_t sibling_size; // of a final DW_AT_sibling, which says where the children end; or 0
    bool is_landmark, is_wrapper; // see struct outline
    bool has_children : 1;
    bool starts_with_name : 1; // an inline one; fields count from its end
    bool has_fields : 1;       // they hold all that is kept, and there is no `reading`
    bool has_rare_fields : 1;  // an origin, a file or a second trait
    bool describes_types : 1, leads_elsewhere : 1, has_extension : 1; // see the table
    struct stride stride;
    uint8_t deferred_tag; // of the children that can be deferred, or 0
    uint64_t weights[TRAIT_FIELDS];

    _Alignas(CACHE_LINE) struct entry common; // what the abbreviation alone says

    _Alignas(CACHE_LINE) struct usual_child usual; // see deferred.c
    uint64_t hash_of_constants; // for a deferred child: what `common` says beside its traits

    uint8_t deferrable_tag; // its own, if it can be deferred; else 0
    struct plan reading;

    // These serve libdwarf's thread; see node_read_layout and abbrev_order.h.
    uint16_t layout_attributes[MAX_LAYOUT_ATTRIBUTES];
    uint8_t layout_attribute_count; // if the array is full, some may be missing
    struct bytes spelling;          // all of the abbreviation but its code
};

struct abbrev_table {
    VECTOR(const struct abbrev *) by_code;
    VECTOR(struct step) steps;
    struct stride strides[UINT8_MAX + 1]; // by a DIE's first byte
    // Likewise: the bit of its role, if a scan that does not keep it need only add its stride. All
    // bits otherwise.
    uint8_t leaf_roles[UINT8_MAX + 1];
    bool reads_values;
    bool describes_types; // false for -g1 output
    bool leads_elsewhere; // an import, or a typedef, can refer to another unit
    bool has_extension;   // see plain_abbrevs.h

    // What it was compiled from, so that units which share a table compile it once.
    uint64_t key;

    struct map by_bytes; // see abbrev_table.c
    struct arena arena;
};

// Compiles the abbreviation at the cursor, which has passed its code. Its steps go into the table.
bool abbrev_compile(struct abbrev_table *table, struct cursor *cursor, const struct unit *unit,
                    struct abbrev *abbrev);

// Returns false for a table that only the libdwarf walk can read.
bool abbrev_table_compile(struct abbrev_table *table, const struct unit *unit);
void abbrev_table_free(struct abbrev_table *table);

// The code of the DIE at this offset of a unit that has been scanned.
uint64_t abbrev_code_at(const struct unit *unit, uint64_t offset);

// For every slot but the two names and the location.
void entry_take_value(struct entry *entry, const struct step *step, uint64_t value);
