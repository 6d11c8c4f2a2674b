#include "base/map.h"

#include <stdlib.h>
#include <string.h>

// The slot that holds `key`, or the empty one where it belongs.
static struct map_slot *find_slot(const struct map *map, uint64_t key)
{
    size_t mask = map->capacity - 1;
    size_t index = map_home(map, key);

    while (map->slots[index].value && map->slots[index].key != key)
        index = (index + 1) & mask;
    return &map->slots[index];
}

static size_t room_in(size_t capacity)
{
    return capacity / 8 * 5;
}

void map_reserve(struct map *map, size_t count)
{
    if (count <= room_in(map->capacity))
        return;

    struct map larger = {.count = map->count, .capacity = MAX(2 * map->capacity, 16)};
    while (count > room_in(larger.capacity))
        larger.capacity *= 2;

    size_t size = larger.capacity * sizeof *larger.slots;

    larger.slots = memset(xlarge_buffer(size), 0, size);
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].value)
            *find_slot(&larger, map->slots[i].key) = map->slots[i];
    free(map->slots);
    *map = larger;
}

void *map_get(const struct map *map, uint64_t key)
{
    return map->count ? find_slot(map, key)->value : NULL;
}

void map_put(struct map *map, uint64_t key, const void *value)
{
    if (map->count >= room_in(map->capacity))
        map_reserve(map, map->count + 1);

    struct map_slot *slot = find_slot(map, key);
    map->count += slot->value == NULL;
    *slot = (struct map_slot){key, (void *)value};
}

bool map_add(struct map *map, uint64_t key)
{
    static const char present = 1;

    if (map_has(map, key))
        return false;
    map_put(map, key, &present);
    return true;
}

void map_free(struct map *map)
{
    free(map->slots);
    *map = (struct map){0};
}
