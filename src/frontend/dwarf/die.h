// One DIE's attributes, read by libdwarf into plain data.
#pragma once

#include "frontend/dwarf/handle.h"
#include "frontend/dwarf/scan/unit_root.h"
#include "model/type.h"

enum die_flag {
    DIE_DECLARATION = 1 << 0,
    DIE_ARTIFICIAL = 1 << 1,
    DIE_EXTERNAL = 1 << 2,
    DIE_VECTOR = 1 << 3,
    DIE_DELETED = 1 << 4,
    DIE_DEFAULT_ARGUMENT = 1 << 5,
    DIE_INLINE_NAMESPACE = 1 << 6,
    DIE_LVALUE_ONLY = 1 << 7,
    DIE_RVALUE_ONLY = 1 << 8,
    DIE_EMBEDDED = 1 << 9,
    DIE_OBJC_CLASS = 1 << 10,
    DIE_OBJC_COMPLETE = 1 << 11,
};

enum number_name {
    NUMBER_ACCESSIBILITY,
    NUMBER_ALIGNMENT,
    NUMBER_BIT_OFFSET,
    NUMBER_BIT_SIZE,
    NUMBER_BIT_STRIDE,
    NUMBER_BYTE_SIZE,
    NUMBER_BYTE_STRIDE,
    NUMBER_CALLING_CONVENTION,
    NUMBER_CONSTANT,
    NUMBER_COUNT,
    NUMBER_DATA_BIT_OFFSET,
    NUMBER_DATA_LOCATION,
    NUMBER_DEFAULTED,
    NUMBER_DISCRIMINANT,
    NUMBER_ENCODING,
    NUMBER_ENDIANITY,
    NUMBER_FILE,
    NUMBER_LINE,
    NUMBER_LOCATION, // of a member or a variable, or of a method in the vtable
    NUMBER_LOWER_BOUND,
    NUMBER_ORDERING,
    NUMBER_STRING_LENGTH,
    NUMBER_UPPER_BOUND,
    NUMBER_VIRTUALITY,
    NUMBER_NAME_COUNT,
};

struct die {
    unsigned tag;
    unsigned flags;
    const char *name;
    const char *second_name; // a linkage name, or the template that a parameter stands for
    struct form_value type, origin;
    struct bytes location;      // where it is an expression
    struct bytes discriminant;  // where it is a block
    unsigned discriminant_size; // of its form, where it is a constant

    // Of a function that has code.
    struct bytes frame_base;
    uint64_t code_start, code_size;
    uint64_t object_pointer; // the offset of `this` in the unit

    uint32_t present;  // a bit for each number whose attribute is there
    uint32_t constant; // ... and is a constant, so that `numbers` holds it
    uint64_t numbers[NUMBER_NAME_COUNT];
};

struct error *die_read(const struct handle *handle, const struct unit_root *root, Dwarf_Die entry,
                       bool wants_references, struct die *die) MUST_CHECK;

// Leaves out the references, which an outline already has.
struct error *die_read_at(const struct handle *handle, const struct unit_root *root,
                          uint64_t offset, struct die *die) MUST_CHECK;

// Reads only the attributes with these names.
struct error *die_read_some(const struct handle *handle, const struct unit_root *root,
                            uint64_t offset, const uint16_t *names, size_t count, struct die *die)
    MUST_CHECK;

static inline void die_set_number(struct die *die, enum number_name name, uint64_t value)
{
    die->present |= 1U << name;
    die->constant |= 1U << name;
    die->numbers[name] = value;
}

static inline bool die_has(const struct die *die, enum number_name name)
{
    return die->present >> name & 1;
}

static inline bool die_has_constant(const struct die *die, enum number_name name)
{
    return die->constant >> name & 1;
}

static inline uint64_t die_number(const struct die *die, enum number_name name, uint64_t otherwise)
{
    return die_has_constant(die, name) ? die->numbers[name] : otherwise;
}

// UNKNOWN and 0 where they are absent or absurd.
uint64_t die_size(const struct die *die);
uint64_t die_alignment(const struct die *die);

// The location as a constant offset or slot, in any of its encodings; else UNKNOWN.
uint64_t die_location(const struct die *die, bool big_endian);

// The fixed address of a variable, as it was linked; else UNKNOWN.
uint64_t die_address(const struct die *die, const struct unit_root *root);

// For a virtual base: where the vtable holds its offset, counted from the address point; else 0.
int64_t die_vtable_offset(const struct die *die, bool big_endian);
