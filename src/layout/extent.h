// The size and alignment of any type, where DWARF states them and where it does not.
#pragma once

#include "layout/shape.h"

// For a type of which nothing is known.
#define ANY_ALIGN align_range(1, UINT64_C(1) << 28)

// UNKNOWN for an opaque record and a variable-length array; 0 for a flexible array.
uint64_t type_size(struct shapes *shapes, const struct type *type);

// As a member of a record that is not packed.
align_set type_align(struct shapes *shapes, const struct type *type);

// The same, with what the member's own declaration adds.
align_set member_align(struct shapes *shapes, const struct member *member);

// Just past the member's last bit, or UNKNOWN.
uint64_t member_end_bit(struct shapes *shapes, const struct member *member);

// Whether a bit-field at this position crosses the boundary that its type sets.
static inline bool bit_field_straddles(uint64_t start, uint64_t width, uint64_t size,
                                       uint64_t align)
{
    return start % (8 * align) + width > 8 * size;
}

// The distance between the elements of an array of any rank; for other types, the size.
uint64_t element_stride(struct shapes *shapes, const struct type *type);

// The most that the alignment could be without any alignment attribute.
uint64_t type_plain_align(struct shapes *shapes, const struct type *type);

// Whether it is an array of no length, or a record that ends in one.
bool type_ends_open(struct shapes *shapes, const struct type *type);
