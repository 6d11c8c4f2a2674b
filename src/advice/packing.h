// Reordering as a puzzle in numbers: items to place one after another, from a starting bit.
//
// Placing an item later never makes it end earlier. So of all the ways to place one set of items
// only the earliest end matters, which is what keeps an exact search small.
#pragma once

#include "base/vector.h"

struct item {
    uint64_t bits;     // its size, or a bit-field's width
    uint64_t align;    // in bytes
    uint64_t unit;     // the size of a bit-field's type in bytes; 0 for other members
    bool avoids_start; // an empty base of its own type is at offset 0
};

// A virtual base, or a flexible array: it stays after the members, in its order.
struct trailer {
    uint64_t size, align;
};

struct puzzle {
    uint64_t start;
    uint64_t align;      // of the whole type
    uint64_t least_size; // what the bases take
    VECTOR(struct item) items;
    VECTOR(struct trailer) trailers;
};

void puzzle_free(struct puzzle *puzzle);

// The bit at which an item goes if the ones before it end at `position`.
uint64_t item_place(const struct item *item, uint64_t position);

static inline uint64_t item_end(const struct item *item, uint64_t position)
{
    return item_place(item, position) + item->bits;
}

// The size of the type if its items end at this bit.
uint64_t puzzle_size(const struct puzzle *puzzle, uint64_t end);

// `order` holds indices of items.
uint64_t puzzle_size_of_order(const struct puzzle *puzzle, const uint32_t *order);

// No order can be smaller than this.
uint64_t puzzle_bound(const struct puzzle *puzzle);

// smallest.c: writes the smallest order that it finds, and returns whether none is smaller.
bool find_smallest_order(const struct puzzle *puzzle, uint32_t *order);

// fewest_moves.c: replaces `order` by one that is no larger and moves fewer items, if it finds one.
void reduce_moves(const struct puzzle *puzzle, uint32_t *order);

// Marks, by position in `order`, a smallest set of items that must move to give it.
void mark_moved(const uint32_t *order, size_t count, bool *is_moved);
