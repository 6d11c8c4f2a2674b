// 64-bit hashes. Equal hashes are taken to mean equal things: among ten million distinct
// things, the odds that any two collide are about 3 in a million.
#pragma once

#include "base/memory.h"

uint64_t hash_span(const void *data, size_t length);

// NULL hashes differently from "".
uint64_t hash_string(const char *string);

// Folds `value` into `hash`. Order matters. For a fixed hash, no two values collide.
static inline uint64_t hash_mix(uint64_t hash, uint64_t value)
{
    hash = (hash * UINT64_C(0x9e3779b97f4a7c15) + UINT64_C(0x2545f4914f6cdd1d)) ^ value;
    hash = (hash ^ hash >> 32) * UINT64_C(0xd6e8feb86659fd93);
    return hash ^ hash >> 29;
}

// A cheaper step for a long run of values that are well spread already. A hash_mix must follow.
static inline uint64_t hash_step(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0xd6e8feb86659fd93);
    return hash ^ hash >> 32;
}

static inline uint64_t hash_mix_string(uint64_t hash, const char *string)
{
    return hash_mix(hash, hash_string(string));
}

static inline uint64_t hash_pointer(const void *pointer)
{
    return hash_mix(0, (uintptr_t)pointer);
}
