#include "abi/microsoft/classes.h"

#include "abi/microsoft/base_order.h"

int virtual_base_index(const struct shape *shape, const char *name)
{
    for (uint32_t i = 0; i < shape->virtual_base_count; i++)
        if (shape->virtual_bases[i].type->name == name)
            return (int)i;
    return NOT_VIRTUAL;
}

// A class uses the vbptr of its first non-virtual base that has one.
static void find_vbptr(const struct shape *shape, struct ms_class *class)
{
    bool may_share = false;

    class->shared_vbptr_base = -1;
    for (uint32_t i = shape->record->base_count; i-- > 0;) {
        const struct shape *base = shape->bases[i].shape;

        if (shape->record->bases[i].is_virtual)
            continue;
        if (base && base->virtual_base_count)
            class->shared_vbptr_base = (int)i;
        may_share |= !base || base->has_opaque_base || base->virtual_base_count;
    }
    class->has_own_vbptr = shape->virtual_base_count && !may_share;
}

static bool is_destructor(const struct virtual_function *function)
{
    return !function->method || function->method->is_destructor;
}

static bool introduces(struct shapes *shapes, const struct shape *shape, uint64_t key)
{
    const struct virtual_function *function = shape_find_function(shapes, shape, key);

    return function &&
           ms_class_of(shapes, shape)->introducers[function - shape->functions].count == 0;
}

static struct introducers find_introducers(const struct hierarchy *hierarchy,
                                           const struct virtual_function *function)
{
    const struct shape *shape = hierarchy->complete->shape;
    SCOPED_VECTOR(struct location) found = {0};

    for (size_t i = 1; i < hierarchy->count; i++) {
        const struct subobject *base = hierarchy->all[i];

        if (base->shape && introduces(hierarchy->shapes, base->shape, function->key))
            VECTOR_PUSH(&found, (struct location){base->root->is_virtual
                                                      ? virtual_base_index(shape, base->root->name)
                                                      : NOT_VIRTUAL,
                                                  base->offset_in_root});
    }
    return (struct introducers){ARENA_COPY_VECTOR(&hierarchy->shapes->arena, &found), found.count};
}

struct ms_class *ms_class_of(struct shapes *shapes, const struct shape *shape)
{
    if (shape->abi_facts)
        return (struct ms_class *)shape->abi_facts;

    struct ms_class *class = ARENA_NEW(&shapes->arena, struct ms_class);
    struct introducers *introducers =
        ARENA_ARRAY(&shapes->arena, struct introducers, shape->function_count);
    SCOPED(arena_free) struct arena arena = {0};
    struct hierarchy hierarchy;
    bool is_sane = succeeded(hierarchy_build(shapes, shape, &arena, &hierarchy));

    ((struct shape *)shape)->abi_facts = class;
    class->is_known = is_sane && !shape->has_opaque_base;
    class->introducers = introducers;
    for (uint32_t i = 0; is_sane && i < shape->function_count; i++)
        introducers[i] = find_introducers(&hierarchy, &shape->functions[i]);
    find_vbptr(shape, class);
    find_base_orders(shapes, shape, class);
    return class;
}

uint64_t this_adjustor(const struct shape *shape, const struct ms_class *class, uint32_t function,
                       const uint64_t *offsets)
{
    const struct introducers *introducers = &class->introducers[function];
    uint64_t least[2] = {UNKNOWN, UNKNOWN}; // among the non-virtual bases, and the virtual ones
    bool is_any_unknown = false;

    ARRAY_EACH (base, introducers->items, introducers->count) {
        bool is_virtual = base->virtual_base != NOT_VIRTUAL;
        uint64_t start = is_virtual ? offsets[base->virtual_base] : 0;
        uint64_t within = is_destructor(&shape->functions[function]) ? 0 : base->offset;

        is_any_unknown |= start == UNKNOWN;
        if (start != UNKNOWN)
            least[is_virtual] = MIN(least[is_virtual], start + within);
    }
    if (introducers->count == 0)
        return 0;
    return least[0] != UNKNOWN || is_any_unknown ? least[0] : least[1];
}

bool adjustors_agree(const struct shape *shape, const struct ms_class *class,
                     const uint64_t *offsets)
{
    for (uint32_t i = 0; class->is_known && i < shape->function_count; i++) {
        const struct method *method = shape->functions[i].method;
        uint64_t adjustor =
            method && method->states_adjustor ? this_adjustor(shape, class, i, offsets) : UNKNOWN;

        if (adjustor != UNKNOWN && adjustor != (uint64_t)method->adjustor)
            return false;
    }
    return true;
}
