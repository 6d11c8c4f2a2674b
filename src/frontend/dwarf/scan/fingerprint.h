// Fingerprints let a type be decoded once, however many units repeat it.
//
// Each unit describes every type that it uses, so a kernel holds thousands of copies of `struct
// task_struct`. The copies are not equal byte for byte, since they refer to other DIEs by offset. A
// fingerprint is a hash in which each reference is replaced by the fingerprint of its target:
//
//   struct node {               hash("node", file, line, size,
//       struct key key;              "key", offset 0, hash("key", ... and all its members),
//       struct node *next;           "next", offset 8, hash(pointer, "node"))
//   };
//
// A pointer counts only the name of its target. That ends cycles, and keeps a record the same in
// the units that define its pointees and in those that only declare them.
//
// Equal fingerprints promise that decoding would give equal types, as model/identity.h defines
// them, and --verify-index tests that promise. The reverse is not promised: whatever cannot be
// compared cheaply, such as a reference into another unit, makes a fingerprint unique, and the
// store folds the copies after they are decoded.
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
