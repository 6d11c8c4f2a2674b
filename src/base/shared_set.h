// A set of hashes that any number of threads use at once, without a lock.
//
// It has a fixed size, and forgets a key when it has no room or when two threads add at one moment.
// It never claims a key that was not added. So it suits only work that is harmless to do twice.
#pragma once

#include "base/memory.h"

#include <stdatomic.h>

// Zeroed, it has no room at all.
struct shared_set {
    _Atomic uint64_t *keys;
    size_t bucket_count;
};

struct shared_set shared_set_new(size_t capacity);
void shared_set_free(struct shared_set *set);

// For a key that will be looked up soon.
void shared_set_prefetch(const struct shared_set *set, uint64_t key);

// The key 0 is never in the set.
bool shared_set_has(const struct shared_set *set, uint64_t key);

// Returns whether the key was missing.
bool shared_set_add(const struct shared_set *set, uint64_t key);
