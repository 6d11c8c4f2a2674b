// The advice on one type: the smallest order of its own members that keeps the author's intent.
//
//   record_packing.c   turns the type into numbers, or says why its rules are not known
//   intent.c           restricts the orders
//   smallest_order.c   finds the size, which is all that a summary needs
//   reorder.c          picks the most welcome order of that size
//
// Every command gets its savings here, and asking for the order never changes them.
#pragma once

#include "advice/intent.h"

struct advice_request {
    struct advice_options options;
    uint64_t cache_line; // 0 for the target's
    bool wants_order;
};

struct placement {
    const struct member *member;
    uint64_t bit_offset;
    bool is_moved;
};

struct placed_base {
    const char *name;
    uint64_t offset;
};

struct held_member {
    const struct member *member;
    enum hold hold;
    const char *asked_as; // for HOLD_REQUESTED: it may name a member inside an anonymous one
};

struct reordering {
    const char *refusal; // why nothing can be promised; or NULL
    uint64_t size;       // the present one if no order is smaller
    bool is_proven;      // no allowed order is smaller still

    // The rest is there only if the order was asked for.
    struct held_member *held;
    size_t held_count;
    uint64_t size_ignoring_intent;     // 0 unless it is below `size`
    const struct held_member *blocker; // what forbids every smaller order, if intent does

    // ... and only if it is smaller.
    struct placement *members;
    struct placed_base *virtual_bases;
    size_t count, virtual_base_count;
    // Once the types that it holds have followed their own advice. It is `size` if none has any,
    // and UNKNOWN if one has but the effect cannot be worked out.
    uint64_t size_with_nested;
    bool has_nested_advice;
    bool nested_advice_joins_hot_spots;
};

struct reordering reorder_members(struct advisor *advisor, const struct layout *layout,
                                  const struct advice_request *request, struct arena *arena);
