#include "abi/overrider.h"

#include "base/hash.h"

// Of the overriders along different paths, one contains all the others in a valid program.
static struct overrider find_above_virtual_base(struct overriders *overriders,
                                                const struct subobject *base, uint64_t key)
{
    uint64_t memo_key = hash_mix(hash_pointer(base), key);
    struct overrider *best = map_get(&overriders->above_virtual_bases, memo_key);

    if (best)
        return *best;
    best = ARENA_NEW(overriders->arena, struct overrider);
    map_put(&overriders->above_virtual_bases, memo_key, best);
    for (const struct subobject_link *link = base->named_by; link; link = link->next) {
        struct overrider found = find_final_overrider(overriders, link->subobject, key);

        if (found.subobject &&
            (!best->subobject || subobject_contains(found.subobject, best->subobject)))
            *best = found;
    }
    return *best;
}

struct overrider find_final_overrider(struct overriders *overriders,
                                      const struct subobject *subobject, uint64_t key)
{
    struct overrider best = {0};

    if (subobject->root->is_virtual)
        best = find_above_virtual_base(overriders, subobject->root, key);
    if (best.subobject)
        return best;
    for (; subobject; subobject = subobject->parent) {
        const struct virtual_function *function =
            shape_find_function(overriders->hierarchy->shapes, subobject->shape, key);

        if (function)
            best = (struct overrider){subobject, function};
    }
    return best;
}
