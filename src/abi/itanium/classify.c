#include "abi/itanium/classify.h"

static bool has_displaced_empty_base(const struct shape *shape, unsigned pointer_size)
{
    // gcc looks only at where an empty base starts, and clang also at where it ends.
    bool counts_size = shape->record->toolchain->compiler != COMPILER_GCC;

    for (uint32_t i = 0; i < shape->record->base_count; i++) {
        const struct base *stated = &shape->record->bases[i];
        const struct shape *base = shape->bases[i].shape;

        if (base && !stated->is_virtual &&
            (stated->offset > 0 || has_displaced_empty_base(base, pointer_size) ||
             (counts_size && base->is_empty && base->record->size > pointer_size)))
            return true;
    }
    return false;
}

static bool has_only_empty_members(struct shapes *shapes, const struct shape *shape)
{
    ARRAY_EACH (member, shape->record->members, shape->record->member_count) {
        const struct shape *type = shape_of_type(shapes, member->type);

        if (!member->is_vfptr && !(type && type->may_be_empty))
            return false;
    }
    for (uint32_t i = 0; i < shape->record->base_count; i++)
        if (!shape->record->bases[i].is_virtual &&
            !has_only_empty_members(shapes, shape->bases[i].shape))
            return false;
    return true;
}

// For gcc, an empty [[no_unique_address]] member does not count even where it lies past the vfptr.
static bool is_nearly_empty(struct shapes *shapes, const struct shape *shape, bool assumes_overlap)
{
    unsigned pointer_size = shape->record->toolchain->target.pointer_size;

    return shape->is_dynamic && !has_displaced_empty_base(shape, pointer_size) &&
           (shape->data_end == pointer_size ||
            (assumes_overlap && has_only_empty_members(shapes, shape)));
}

static void note_indirect_primaries(const struct shape *shape, struct map *visited,
                                    struct map *primaries)
{
    ARRAY_EACH (base, shape->bases, shape->record->base_count) {
        if (!base->shape || !base->shape->virtual_base_count ||
            !map_add(visited, (uintptr_t)base->shape))
            continue;
        if (base->shape->primary_is_virtual)
            map_add(primaries, (uintptr_t)base->shape->primary->record->name);
        note_indirect_primaries(base->shape, visited, primaries);
    }
}

static void choose_virtual_primary(struct shapes *shapes, struct shape *shape, bool assumes_overlap)
{
    SCOPED(map_free) struct map visited = {0};
    SCOPED(map_free) struct map taken = {0};

    note_indirect_primaries(shape, &visited, &taken);
    ARRAY_EACH (base, shape->virtual_bases, shape->virtual_base_count) {
        if (!is_nearly_empty(shapes, base->shape, assumes_overlap))
            continue;

        bool is_free = !map_has(&taken, (uintptr_t)base->type->name);
        if (is_free || !shape->primary)
            shape->primary = base->shape;
        shape->primary_is_virtual = true;
        if (is_free)
            return;
    }
}

// The first non-virtual dynamic base; else the first nearly empty virtual base that no other base
// has taken as its primary; else the first that one has.
static void choose_primary(struct shapes *shapes, struct shape *shape)
{
    if (!shape->is_dynamic || shape_has_own_vfptr(shape))
        return;
    shape->primary = shape_dynamic_base_at_start(shape);
    if (shape->primary || shape->has_opaque_base)
        return;
    choose_virtual_primary(shapes, shape, false);
    if (!shape->primary) // with no vfptr of its own, it must have one
        choose_virtual_primary(shapes, shape, true);
}

// Only "may": a default member initializer also ends it, and debug info does not record those.
static bool may_be_pod(struct shapes *shapes, const struct shape *shape)
{
    const struct record *record = shape->record;
    bool is_relaxed = target_has_cxx11_pod_rule(&record->toolchain->target);

    if (shape->is_dynamic || record->has_user_constructor || (record->base_count && !is_relaxed))
        return false;
    ARRAY_EACH (member, record->members, record->member_count) {
        const struct type *inner = type_innermost(member->type);
        const struct shape *part = shape_of_type(shapes, inner);

        if ((member->access != ACCESS_PUBLIC && !is_relaxed) || (part && !part->may_be_pod) ||
            inner->kind == TYPE_REFERENCE || inner->kind == TYPE_RVALUE_REFERENCE)
            return false;
    }
    return true;
}

void itanium_classify(struct shapes *shapes, struct shape *shape)
{
    shape->may_be_pod = may_be_pod(shapes, shape);
    choose_primary(shapes, shape);
}
