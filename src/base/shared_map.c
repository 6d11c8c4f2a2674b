#include "base/shared_map.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    FIRST_CAPACITY = 16,
    CACHE_LINE = 64,
};

// A thread first claims the key and then fills in the value. Each goes from 0 to its final state.
struct shared_slot {
    _Atomic uint64_t key;
    void *_Atomic value;
};

// A table that has been outgrown gives its memory back, but keeps its addresses, since some thread
// may still be looking in it.
struct shared_table {
    struct shared_slot *slots;
    size_t capacity;
    struct shared_table *outgrown;

    char spacer[CACHE_LINE]; // all threads read what is above, and write what is below
    atomic_size_t count;
    pthread_rwlock_t lock; // many can hold it to add, or one to move all into a larger table
};

static uint64_t nonzero(uint64_t key)
{
    return key | (key == 0);
}

static size_t home_of(const struct shared_table *table, uint64_t key)
{
    return (size_t)(key >> 32) & (table->capacity - 1);
}

// The slot that holds `key`, or else the empty one where it belongs.
static struct shared_slot *find_slot(const struct shared_table *table, uint64_t key, uint64_t *held)
{
    for (size_t index = home_of(table, key);; index = (index + 1) & (table->capacity - 1)) {
        *held = atomic_load_explicit(&table->slots[index].key, memory_order_acquire);
        if (*held == key || *held == 0)
            return &table->slots[index];
    }
}

static struct shared_table *table_of(const struct shared_map *map)
{
    return atomic_load_explicit(&map->table, memory_order_acquire);
}

static void *value_of(const struct shared_slot *slot)
{
    return atomic_load_explicit(&slot->value, memory_order_acquire);
}

static size_t room_of(const struct shared_table *table)
{
    return table->capacity / 8 * 5;
}

static void *add_alone(struct shared_table *table, uint64_t key, void *value)
{
    uint64_t held;
    struct shared_slot *slot = find_slot(table, key, &held);

    if (held)
        return value_of(slot);
    atomic_store_explicit(&slot->key, key, memory_order_relaxed);
    atomic_store_explicit(&slot->value, value, memory_order_relaxed);
    atomic_store_explicit(&table->count, table->count + 1, memory_order_relaxed);
    return value;
}

static void *add_among_others(struct shared_table *table, uint64_t key, void *value)
{
    for (;;) {
        uint64_t held;
        struct shared_slot *slot = find_slot(table, key, &held);
        void *earlier = NULL;

        if (held || atomic_compare_exchange_strong(&slot->key, &held, key))
            return atomic_compare_exchange_strong(&slot->value, &earlier, value) ? value : earlier;
    }
}

static void grow(struct shared_map *map, size_t expected)
{
    struct shared_table *old = table_of(map);
    struct shared_table *table = xcalloc(1, sizeof *table);

    table->capacity = old ? 2 * old->capacity : FIRST_CAPACITY;
    while (room_of(table) < expected)
        table->capacity *= 2;
    table->slots = xzeroed_table(table->capacity * sizeof *table->slots);
    table->outgrown = old;
    pthread_rwlock_init(&table->lock, NULL);
    for (size_t i = 0; old && i < old->capacity; i++)
        if (value_of(&old->slots[i]))
            add_alone(table, old->slots[i].key, value_of(&old->slots[i]));
    atomic_store_explicit(&map->table, table, memory_order_release);
    if (old)
        zeroed_table_forget(old->slots, old->capacity * sizeof *old->slots);
}

void shared_map_share(struct shared_map *map, size_t expected)
{
    if (!table_of(map) || room_of(table_of(map)) < expected)
        grow(map, expected);
    map->has_many_users = true;
}

void shared_map_free(struct shared_map *map)
{
    for (struct shared_table *table = table_of(map), *next; table; table = next) {
        next = table->outgrown;
        zeroed_table_free(table->slots, table->capacity * sizeof *table->slots);
        pthread_rwlock_destroy(&table->lock);
        free(table);
    }
    atomic_store(&map->table, NULL);
    map->has_many_users = false;
}

void *shared_map_get(const struct shared_map *map, uint64_t key)
{
    const struct shared_table *searched = NULL;
    void *value = NULL;

    // The search is repeated if the table was outgrown meanwhile.
    for (const struct shared_table *table; !value && (table = table_of(map)) != searched;) {
        uint64_t held;
        const struct shared_slot *slot = find_slot(table, nonzero(key), &held);

        value = held ? value_of(slot) : NULL;
        searched = table;
    }
    return value;
}

void *shared_map_add(struct shared_map *map, uint64_t key, const void *value)
{
    void *result = NULL;

    if (!map->has_many_users) {
        if (!table_of(map) || table_of(map)->count >= room_of(table_of(map)))
            grow(map, 0);
        return add_alone(table_of(map), nonzero(key), (void *)value);
    }
    while (!result) {
        struct shared_table *table = table_of(map);

        // Only a full table is outgrown, so one that has room is still the map's.
        pthread_rwlock_rdlock(&table->lock);
        if (atomic_fetch_add(&table->count, 1) < room_of(table))
            result = add_among_others(table, nonzero(key), (void *)value);
        pthread_rwlock_unlock(&table->lock);
        if (result)
            break;
        pthread_rwlock_wrlock(&table->lock);
        if (table == table_of(map))
            grow(map, 0);
        pthread_rwlock_unlock(&table->lock);
    }
    return result;
}

void *shared_map_next(const struct shared_map *map, size_t *position)
{
    const struct shared_table *table = table_of(map);
    void *value = NULL;

    while (!value && table && *position < table->capacity)
        value = value_of(&table->slots[(*position)++]);
    return value;
}
