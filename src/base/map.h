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

static inline size_t map_home(const struct map *map, uint64_t key)
{
    return (size_t)((key * UINT64_C(0x9e3779b97f4a7c15)) >> 32) & (map->capacity - 1);
}

// For a key that will be looked up soon, in a map that is larger than the cache.
static inline void map_prefetch(const struct map *map, uint64_t key)
{
    if (map->count)
        __builtin_prefetch(&map->slots[map_home(map, key)]);
}

void *map_get(const struct map *map, uint64_t key);
void map_put(struct map *map, uint64_t key, const void *value);
void map_reserve(struct map *map, size_t count);
void map_free(struct map *map);

// `first` may be NULL.
static inline void *map_get_either(const struct map *first, const struct map *second, uint64_t key)
{
    void *value = first ? map_get(first, key) : NULL;

    return value ? value : map_get(second, key);
}

// Uses the map as a set. Returns whether the key is new.
bool map_add(struct map *map, uint64_t key);

static inline bool map_has(const struct map *map, uint64_t key)
{
    return map_get(map, key) != NULL;
}
