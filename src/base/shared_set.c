#include "base/shared_set.h"

enum {
    BUCKET_SIZE = 4, // half a cache line
};

static size_t size_of(size_t bucket_count)
{
    return bucket_count * BUCKET_SIZE * sizeof(uint64_t);
}

struct shared_set shared_set_new(size_t capacity)
{
    size_t bucket_count = highest_bit(capacity / BUCKET_SIZE + 1);

    return (struct shared_set){xzeroed_table(size_of(bucket_count)), bucket_count};
}

void shared_set_free(struct shared_set *set)
{
    zeroed_table_free((void *)set->keys, size_of(set->bucket_count));
    *set = (struct shared_set){0};
}

static _Atomic uint64_t *bucket_of(const struct shared_set *set, uint64_t key)
{
    return &set->keys[(key >> 32 & (set->bucket_count - 1)) * BUCKET_SIZE];
}

void shared_set_prefetch(const struct shared_set *set, uint64_t key)
{
    if (set->keys)
        __builtin_prefetch((const void *)bucket_of(set, key));
}

bool shared_set_has(const struct shared_set *set, uint64_t key)
{
    bool is_found = false;

    for (size_t i = 0; set->keys && i < BUCKET_SIZE; i++)
        is_found |= atomic_load_explicit(&bucket_of(set, key)[i], memory_order_relaxed) == key;
    return is_found && key != 0;
}

bool shared_set_add(const struct shared_set *set, uint64_t key)
{
    if (shared_set_has(set, key))
        return false;
    if (!set->keys)
        return true;

    _Atomic uint64_t *bucket = bucket_of(set, key);
    size_t place = 0;
    while (place < BUCKET_SIZE - 1 && atomic_load_explicit(&bucket[place], memory_order_relaxed))
        place++;
    atomic_store_explicit(&bucket[place], key, memory_order_relaxed);
    return true;
}
