// The smallest order of a type's own members.
//
// A promise is made only after the ABI's rules, as they are modelled here, have reproduced the
// layout that the compiler chose. Where the file leaves a base's size open, the larger is assumed,
// so the promised size is never exceeded.
#pragma once

#include "layout/layout.h"

struct placement {
    const struct member *member;
    uint64_t bit_offset;
    bool is_moved;
};

struct reordering {
    const char *refusal;       // why nothing can be promised; or NULL
    uint64_t size;             // the present one if no order is smaller
    bool is_proven;            // no order is smaller still
    struct placement *members; // only for a smaller order, and if asked for
    size_t count;
};

struct reordering reorder_members(struct shapes *shapes, const struct layout *layout,
                                  bool wants_order, struct arena *arena);
