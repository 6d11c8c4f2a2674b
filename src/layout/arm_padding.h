// Arm padding: the bits that some arm of a union leaves unwritten.
//
//   union { struct { char kind; int length; }; int code; long raw; }
//
//     kind, length   k...llll
//     code           cccc....
//     raw            rrrrrrrr
//     always written x.......      7 bytes of arm padding, though the union has no padding
//
// Such bytes keep their old contents, which leak when the object is copied to user space or to a
// wire. The variants of a Rust enum are arms too. An arm of no size is a marker or a flexible
// array, which nobody writes in place of the others, so it does not count.
#pragma once

#include "layout/layout.h"

// Unwritten bits that are not padding already. No two gaps of a type overlap.
struct arm_gap {
    const char *member; // that it follows in its arm, or lies inside; NULL at the very start
    bool is_inside;
    uint64_t offset;
    struct padding unused;
};

// A type's padding with its arm padding added. Unions count at any depth, in both totals.
struct arm_padding {
    uint64_t bytes;      // or UNKNOWN
    struct padding deep; // or UNKNOWN
    struct arm_gap *gaps;
    size_t gap_count;
};

// `deep` is the layout's deep padding. The gaps live in `arena`.
struct arm_padding layout_arm_padding(struct layouts *layouts, const struct layout *layout,
                                      struct padding deep, struct arena *arena);
