// Reordering as a problem in numbers, with no types in it: items to place one after another.
//
//   { char a; long b; char c; }     a.......bbbbbbbbc.......     24 bytes
//   { char a; char c; long b; }     ac......bbbbbbbb             16 bytes
//
// Sorting by alignment solves that one, but not the real problem. A base may end at an odd offset,
// bit-fields share bytes, and not every order is allowed. Three things restrict the order:
//
//   sections     a b c | X | d e      items move only inside their section
//   a sequence   a S b T c U          S, T and U keep their order, and the rest move round them
//   hot spots    L a b c d M          L and M, a cache line apart or more, stay so
//
// An order is an array of indices into `items`, so the present one is 0, 1, 2...
#pragma once

#include "base/vector.h"

// An atomic or a lock, in bytes from the start of what holds it.
struct hot_spot {
    uint64_t offset, size;
};

struct hot_spots {
    const struct hot_spot *items;
    size_t count;
};

struct item {
    uint64_t bits;    // its size, or a bit-field's width
    uint64_t align;   // in bytes
    uint64_t unit;    // the size of a bit-field's type in bytes; 0 for other members
    uint32_t section; // never less than that of the item before
    bool is_sequenced;
    bool avoids_start; // an empty base of its own type is at offset 0
    struct hot_spots hot_spots;
    uint64_t present_offset; // in bytes
};

// It follows the members wherever they end.
struct virtual_base_extent {
    uint64_t size, align;
};

enum bit_field_rule {
    BIT_FIELDS_SYSTEM_V,  // at the next bit, unless it would straddle a boundary of its type
    BIT_FIELDS_PACKED,    // at the next bit
    BIT_FIELDS_MICROSOFT, // in a whole unit, shared only with neighbours whose type is as large
};

struct packing {
    uint64_t start;    // the first bit after the vfptr and the bases
    uint64_t align;    // of the whole type
    uint64_t min_size; // what the bases take
    enum bit_field_rule bit_field_rule;
    bool pads_empty_end; // Go adds a byte, so that a last field of size 0 points inside the object
    VECTOR(struct item) items;
    VECTOR(struct virtual_base_extent) virtual_bases;

    uint64_t cache_line; // 0 where no hot spots have to stay apart
    struct hot_spots base_hot_spots;
};

// How far a layout has got.
struct frontier {
    uint64_t bit;
    uint16_t open_unit, spare_bits; // Microsoft's rule: the unit that ends at `bit`, and its room
    bool needs_byte;                // see `pads_empty_end`
};

struct packing packing_copy(const struct packing *packing);
void packing_free(struct packing *packing);

static inline struct frontier packing_start(const struct packing *packing)
{
    return (struct frontier){.bit = packing->start};
}

// Returns the bit at which the item goes, and moves the frontier past it.
uint64_t packing_place(const struct packing *packing, const struct item *item,
                       struct frontier *frontier);

static inline bool frontier_is_earlier(struct frontier a, struct frontier b)
{
    if (a.bit != b.bit)
        return a.bit < b.bit;
    return a.spare_bits != b.spare_bits ? a.spare_bits > b.spare_bits : a.needs_byte < b.needs_byte;
}

// The size of the type if its items end here.
uint64_t packing_size(const struct packing *packing, struct frontier end);
uint64_t packing_size_of_order(const struct packing *packing, const uint32_t *order);

// No order can be smaller than this.
uint64_t packing_lower_bound(const struct packing *packing);

// The index just past the section that starts at `first`.
uint32_t packing_section_end(const struct packing *packing, uint32_t first);

static inline bool packing_must_precede(const struct packing *packing, uint32_t a, uint32_t b)
{
    const struct item *first = &packing->items.items[a];
    const struct item *second = &packing->items.items[b];

    return a < b &&
           (first->section != second->section || (first->is_sequenced && second->is_sequenced));
}

// Whether the first `count` items of an order keep their hot spots apart.
bool packing_keeps_distances(const struct packing *packing, const uint32_t *order, size_t count);

// Whether a whole order obeys all three restrictions.
bool packing_allows(const struct packing *packing, const uint32_t *order);

// The caller frees it.
uint32_t *packing_present_order(const struct packing *packing);

static inline void packing_copy_order(const struct packing *packing, uint32_t *to,
                                      const uint32_t *from)
{
    for (size_t i = 0; i < packing->items.count; i++)
        to[i] = from[i];
}
