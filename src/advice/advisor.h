// What the advice remembers from one type to the next, since many types hold the same ones.
#pragma once

#include "base/hash.h"
#include "layout/layout.h"

// Zeroed, it is empty. `layouts` and `is_foreign` are set before it is used.
struct advisor {
    struct layouts *layouts;
    // Whether a type belongs to a system or a library, so that the user cannot reorder it.
    bool (*is_foreign)(const struct record *record);

    struct arena arena;
    struct map facts; // by advisor_key
};

enum advisor_fact {
    FACT_HOT_SPOTS,
    FACT_IS_NONTRIVIAL,
    FACT_HIDES_CONSTRUCTOR,
    FACT_IS_VOLATILE,
    FACT_ENDS_IN_ARRAY,
    FACT_SIZE_AFTER_ADVICE,
};

// `settings` is a hash of whatever else the fact depends on.
static inline uint64_t advisor_key(enum advisor_fact fact, const void *subject, uint64_t settings)
{
    return hash_mix(hash_mix(hash_pointer(subject), fact), settings);
}

static inline void advisor_free(struct advisor *advisor)
{
    map_free(&advisor->facts);
    arena_free(&advisor->arena);
}
