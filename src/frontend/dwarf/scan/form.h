// DWARF forms: how an attribute's value is laid out, and what kind of value it is.
#pragma once

#include "base/cursor.h"

#include <dwarf.h>

enum {
    // DW_FORM_LLVM_addrx_offset: an index into .debug_addr, and then 4 bytes to add to the address.
    // form_describe gives the first of the two.
    FORM_ADDRESS_INDEX_AND_OFFSET = 0x2001,
    ADDRESS_OFFSET_SIZE = 4,
};

// What the size of a form can depend on.
struct form_sizes {
    uint8_t version, address_size, offset_size;
};

enum form_layout {
    LAYOUT_UNKNOWN,
    LAYOUT_FIXED,
    LAYOUT_IMPLICIT, // the value is in the abbreviation
    LAYOUT_ULEB,
    LAYOUT_SLEB,
    LAYOUT_STRING,
    LAYOUT_BLOCK, // a length of `size` bytes, or a ULEB if that is 0, then the bytes
};

enum form_class {
    CLASS_OTHER,
    CLASS_CONSTANT,
    CLASS_BLOCK,
    CLASS_INLINE_STRING,
    CLASS_STRING_OFFSET,
    CLASS_LINE_STRING_OFFSET,
    CLASS_STRING_INDEX,
    CLASS_SHARED_STRING_OFFSET, // in the file that dwz shares between programs
    CLASS_UNIT_REFERENCE,
    CLASS_SECTION_REFERENCE,
    CLASS_SHARED_REFERENCE,
    CLASS_SIGNATURE,
};

// Of 4 bytes, so that it is copied in one move.
struct form {
    uint8_t layout; // enum form_layout
    uint8_t class;  // enum form_class
    uint16_t size;
};

struct form form_describe(uint64_t form, struct form_sizes sizes);

// Whether the form is not known here, but has a number that a vendor or a later DWARF could use.
bool form_may_be_extension(uint64_t form);

// For a string or a block, `number` is where it starts in the cursor's bytes.
struct form_value {
    enum form_class class;
    uint64_t number;
};

// An implicit or unknown form fails the cursor.
static inline struct form_value form_read_described(struct cursor *cursor, struct form form)
{
    struct form_value value = {form.class, cursor_offset(cursor)};

    switch (form.layout) {
    case LAYOUT_FIXED:
        value.number = cursor_unsigned(cursor, form.size);
        break;
    case LAYOUT_ULEB:
    case LAYOUT_SLEB:
        value.number = cursor_leb(cursor, form.layout == LAYOUT_SLEB);
        break;
    case LAYOUT_STRING:
        cursor_string(cursor);
        break;
    case LAYOUT_BLOCK:
        cursor_skip(cursor, form.size ? cursor_unsigned(cursor, form.size) : cursor_uleb(cursor));
        break;
    default:
        cursor_fail(cursor);
    }
    return value;
}

// Follows DW_FORM_indirect. An unknown form fails the cursor.
struct form_value form_read(struct cursor *cursor, uint64_t form, int64_t implicit,
                            struct form_sizes sizes);

// One attribute of an abbreviation.
struct attribute_spec {
    uint64_t name, form;
    int64_t implicit;
};

// Returns false at the end of the abbreviation.
static inline bool attribute_spec_next(struct cursor *cursor, struct attribute_spec *spec)
{
    spec->name = cursor_uleb(cursor);
    spec->form = cursor_uleb(cursor);
    spec->implicit = spec->form == DW_FORM_implicit_const ? cursor_sleb(cursor) : 1;
    return (spec->name || spec->form) && !cursor->failed;
}

// Moves the cursor past an abbreviation's attributes.
static inline void attribute_specs_skip(struct cursor *cursor)
{
    struct attribute_spec spec;

    do // nearly every name and form takes one byte
        while (cursor_left(cursor) > 2 && cursor->next[0] != 0 &&
               (cursor->next[0] | cursor->next[1]) < 0x80 &&
               cursor->next[1] != DW_FORM_implicit_const)
            cursor->next += 2;
    while (attribute_spec_next(cursor, &spec));
}
