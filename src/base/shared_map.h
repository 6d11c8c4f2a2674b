// A hash table from a hash to a pointer that is not NULL, which any number of threads can use at
// once. A key keeps the first value that it is given. A zeroed map is empty.
//
// Looking up takes no lock and writes nothing, so it is as fast as in map.h. Two threads can miss a
// key at the same moment and both add it, so each must go on with what shared_map_add returns.
#pragma once

#include "base/memory.h"

#include <stdatomic.h>

struct shared_map {
    struct shared_table *_Atomic table;
    bool has_many_users;
};

// Call this before a second thread uses the map. Until then, adding needs no lock either. It also
// makes room for the keys that are expected, since all who add must wait while the map grows.
void shared_map_share(struct shared_map *map, size_t expected);
void shared_map_free(struct shared_map *map);

void *shared_map_get(const struct shared_map *map, uint64_t key);

// Returns the key's value, which is `value` unless it had one already.
void *shared_map_add(struct shared_map *map, uint64_t key, const void *value);

// Gives each value in turn, and then NULL. `*position` starts at 0. No other thread may be adding.
void *shared_map_next(const struct shared_map *map, size_t *position);
