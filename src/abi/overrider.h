// Final overriders: for a virtual function of one subobject, the function that a call really runs.
#pragma once

#include "layout/hierarchy.h"

struct overrider {
    const struct subobject *subobject; // NULL for none
    const struct virtual_function *function;
};

struct overriders {
    const struct hierarchy *hierarchy;
    struct arena *arena;
    struct map above_virtual_bases; // many paths lead up from one, so the answers are kept
};

struct overrider find_final_overrider(struct overriders *overriders,
                                      const struct subobject *subobject, uint64_t key);
