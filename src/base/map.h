// A hash table from a 64-bit key to a pointer that is not NULL. A zeroed map is empty.
// Callers key it by a hash (see hash.h) or by an address or offset.
#pragma once

#include "base/memory.h"

struct map_slot {
    uint64_t key;
    void *value;
};

struct map {
    struct map_slot *slots;
    size_t count, capacity;
};

void *map_get(const struct map *map, uint64_t key);
void map_put(struct map *map, uint64_t key, const void *value);
void map_free(struct map *map);

// Uses the map as a set. Returns whether the key is new.
bool map_add(struct map *map, uint64_t key);

static inline bool map_has(const struct map *map, uint64_t key)
{
    return map_get(map, key) != NULL;
}
