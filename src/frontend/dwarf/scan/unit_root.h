// What a unit's first DIE says about the whole unit.
#pragma once

#include "frontend/dwarf/scan/source.h"

struct unit_root {
    const struct unit *unit;
    bool is_partial; // dwz moved its DIEs out of the units that import it
    const char *name, *directory, *producer;
    uint64_t language;       // the DW_LANG code, or 0
    uint64_t string_offsets; // where the unit's table starts in .debug_str_offsets
    uint64_t addresses;      // ... and in .debug_addr

    bool has_line_table;
    uint64_t line_table;

    const char *dwo_name; // in a skeleton: the file that holds the real unit
    bool has_dwo_id;
    uint64_t dwo_id;
};

struct error *unit_read_root(const struct unit *unit, struct unit_root *root) MUST_CHECK;

// Type units, partial units and split units leave out their compiler, language or directory.
// This takes them from the compile unit that they came with.
void unit_root_inherit(struct unit_root *root);

// The units of a dwz file name no compiler or language. Each is given those of the first unit that
// leads to it.
void unit_note_referrer(struct unit *unit, const struct unit *referrer);

// The unit's abbreviations, and all that follows them in the section.
struct bytes unit_abbreviations(const struct unit *unit);

// One constant of the DIE at an offset, or UINT64_MAX. It is slow, but any thread may call it.
uint64_t unit_read_constant(const struct unit *unit, uint64_t offset, unsigned attribute);

// Takes the error that reading a unit gave. If the unit has a form that is not known, that is the
// likely cause, and the result says so in its place.
struct error *unit_explain_failure(const struct unit *unit, struct error *error) MUST_CHECK;

// UINT64_MAX if there is no such address.
uint64_t unit_address_by_index(const struct unit_root *root, uint64_t index);

const char *unit_string_by_index(const struct unit_root *root, uint64_t index);

// NULL if the value is no string or leads nowhere. An inline string lies in the unit's bytes.
static inline const char *unit_string(const struct unit_root *root, struct form_value value)
{
    const struct source *source = root->unit->source;

    switch (value.class) {
    case CLASS_STRING_OFFSET:
        return bytes_string(source->sections.of[DEBUG_STR], value.number);
    case CLASS_INLINE_STRING:
        return (const char *)root->unit->bytes.data + value.number;
    case CLASS_STRING_INDEX:
        return unit_string_by_index(root, value.number);
    case CLASS_LINE_STRING_OFFSET:
        return bytes_string(source->sections.of[DEBUG_LINE_STR], value.number);
    case CLASS_SHARED_STRING_OFFSET:
        return source->shared ? bytes_string(source->shared->sections.of[DEBUG_STR], value.number)
                              : NULL;
    default:
        return NULL;
    }
}
