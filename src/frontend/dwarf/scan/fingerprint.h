// Fingerprints let a type be decoded once, however many units repeat it.
//
// Equal fingerprints promise that decoding would give equal types. The reverse is not promised:
// whatever cannot be compared cheaply, such as a reference into another unit, makes a fingerprint
// unique, and the store folds the copies after they are decoded.
#pragma once

#include "frontend/dwarf/scan/outline.h"

enum {
    // Every later stage recurses over types, so this also bounds their stacks.
    MAX_TYPE_DEPTH = 2000,
};

// How much of a type is wanted. Following pointers would pull in the whole program.
enum reach {
    REACH_MENTION, // as the target of a pointer or an argument: records by name alone
    REACH_VALUE,   // as a member: with the members of its records
    REACH_COUNT,
};

// 0 for an outline that the walk made.
uint64_t outline_fingerprint(struct outline *outline, uint32_t index, enum reach reach);
