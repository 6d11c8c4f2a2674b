// The DIEs that describe code: functions, blocks, inlined calls and their variables.
//
// Outlines leave these out, and the lists that they refer to lie in sections that libdwarf is not
// shown, so they are read here from the unit's bytes.
#pragma once

#include "frontend/dwarf/scan/unit_root.h"

// An attribute as it is stored. `form` is 0 where the DIE lacks it.
struct raw_attribute {
    uint64_t form;
    struct form_value value;
};

struct code_entry {
    uint64_t tag; // 0 for the entry that ends a list of children
    bool has_children;
    struct raw_attribute low_pc, high_pc, ranges, location, frame_base, type, origin;
    struct raw_attribute line, call_line;
    struct raw_attribute locations_base, ranges_base; // of a unit
};

// The lists of one file. DWARF 5 replaced both sections.
struct list_sections {
    struct bytes locations, ranges;
    struct bytes old_locations, old_ranges;
};

struct code_unit {
    struct unit_root root;
    struct code_entry top;             // the unit's own DIE
    const struct code_unit *skeleton;  // for a split unit, the half that stayed in the program
    const struct list_sections *lists; // of its file
    struct map abbreviations;          // by code, to where each one's tag is
};

// Returns false if the unit is damaged. It must be closed then too.
bool code_unit_open(struct code_unit *code_unit, const struct unit *unit);
void code_unit_close(struct code_unit *unit);

static inline struct cursor code_unit_cursor(const struct code_unit *unit, uint64_t offset)
{
    return cursor_at(unit->root.unit->bytes, offset, false);
}

// Reads the DIE at the cursor, and leaves it at the first child, or else at the next sibling.
// Returns false at the end of the unit, or at damage.
bool code_entry_read(const struct code_unit *unit, struct cursor *cursor, struct code_entry *entry);

struct code_range {
    uint64_t start, end;
};

typedef VECTOR(struct code_range) code_ranges;

// Appends the addresses that a unit, a function or a block covers.
void code_entry_ranges(const struct code_unit *unit, const struct code_entry *entry,
                       code_ranges *ranges);

// The expression that holds at `address`, or nothing. An attribute has one for its whole scope, or
// refers to a list with one for each range of addresses.
struct bytes code_location_at(const struct code_unit *unit, struct raw_attribute location,
                              uint64_t address);

static inline bool location_is_listed(struct raw_attribute location)
{
    return location.form && location.value.class != CLASS_BLOCK;
}
