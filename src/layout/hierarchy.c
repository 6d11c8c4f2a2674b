#include "layout/hierarchy.h"

enum {
    MAX_SUBOBJECTS = 100000,
};

struct builder {
    struct hierarchy *hierarchy;
    struct arena *arena;
};

struct subobject *hierarchy_virtual_base(const struct hierarchy *hierarchy, const char *name)
{
    for (size_t i = 0; i < hierarchy->virtual_base_count; i++)
        if (hierarchy->virtual_bases[i]->name == name)
            return hierarchy->virtual_bases[i];
    return NULL;
}

static struct subobject *new_subobject(const struct builder *builder, const char *name,
                                       const struct shape *shape)
{
    struct subobject *subobject = ARENA_NEW(builder->arena, struct subobject);

    *subobject = (struct subobject){.name = name, .shape = shape, .root = subobject};
    return subobject;
}

// Also lists the subobject, which is what marks a virtual base as visited.
static void add_bases(const struct builder *builder, struct subobject *subobject)
{
    struct hierarchy *hierarchy = builder->hierarchy;
    const struct shape *shape = subobject->shape;

    hierarchy->all[hierarchy->count++] = subobject;
    subobject->base_count = shape ? shape->record->base_count : 0;
    subobject->bases = ARENA_ARRAY(builder->arena, struct subobject *, subobject->base_count);
    for (uint32_t i = 0; i < subobject->base_count; i++) {
        const struct base *stated = &shape->record->bases[i];
        struct subobject *base =
            stated->is_virtual ? hierarchy_virtual_base(hierarchy, stated->type->name) : NULL;

        if (base) {
            struct subobject_link *link = ARENA_NEW(builder->arena, struct subobject_link);
            *link = (struct subobject_link){subobject, base->named_by};
            base->named_by = link;
        } else {
            base = new_subobject(builder, stated->type->name, shape->bases[i].shape);
            base->parent = subobject;
            base->root = subobject->root;
            base->offset_in_root = subobject->offset_in_root + stated->offset;
        }
        subobject->bases[i] = base;
        if (!base->bases)
            add_bases(builder, base);
    }
}

// A virtual base goes to the first class, in inheritance graph order, that wants it as primary.
static void claim_primaries(struct hierarchy *hierarchy)
{
    for (size_t i = 0; i < hierarchy->count; i++) {
        struct subobject *subobject = hierarchy->all[i];

        if (subobject->shape && subobject->shape->primary_is_virtual) {
            struct subobject *primary = subobject_primary(hierarchy, subobject);

            if (!primary->claimed_by)
                primary->claimed_by = subobject;
        }
    }
}

// Two virtual bases with one name cannot be told apart, and one of them could contain the other.
static bool names_itself(const struct shape *shape)
{
    ARRAY_EACH (base, shape->virtual_bases, shape->virtual_base_count)
        if (base->type->name == shape->record->name)
            return true;
    return false;
}

struct error *hierarchy_build(struct shapes *shapes, const struct shape *shape, struct arena *arena,
                              struct hierarchy *hierarchy)
{
    struct builder builder = {hierarchy, arena};
    uint64_t count = shape->subobject_count;

    ARRAY_EACH (base, shape->virtual_bases, shape->virtual_base_count) {
        count += base->shape ? base->shape->subobject_count : 1;
        if (base->shape && names_itself(base->shape))
            return error_damaged("'%s' is its own virtual base", base->type->name);
    }
    if (count > MAX_SUBOBJECTS)
        return error_new(ERROR_INPUT, "it has more than %d base class subobjects", MAX_SUBOBJECTS);

    *hierarchy = (struct hierarchy){
        .shapes = shapes,
        .complete = new_subobject(&builder, shape->record->name, shape),
        .all = ARENA_ARRAY(arena, struct subobject *, count),
        .virtual_bases = ARENA_ARRAY(arena, struct subobject *, shape->virtual_base_count),
    };
    ARRAY_EACH (base, shape->virtual_bases, shape->virtual_base_count) {
        struct subobject *subobject = new_subobject(&builder, base->type->name, base->shape);

        subobject->is_virtual = true;
        subobject->offset = UNKNOWN;
        hierarchy->virtual_bases[hierarchy->virtual_base_count++] = subobject;
    }
    add_bases(&builder, hierarchy->complete);
    claim_primaries(hierarchy);
    hierarchy_spread_offsets(hierarchy);
    return NULL;
}

static uint64_t offset_of(const struct subobject *subobject)
{
    const struct subobject *root = subobject->root;
    uint64_t start = root->claimed_by ? offset_of(root->claimed_by) : root->offset;

    return start == UNKNOWN ? UNKNOWN : start + subobject->offset_in_root;
}

void hierarchy_spread_offsets(struct hierarchy *hierarchy)
{
    for (size_t i = 0; i < hierarchy->count; i++) {
        struct subobject *subobject = hierarchy->all[i];

        subobject->offset = offset_of(subobject);
        if (subobject->is_virtual && (subobject->offset == UNKNOWN || !subobject->basis))
            subobject->basis = subobject->offset == UNKNOWN ? BASIS_UNKNOWN : BASIS_DERIVED;
    }
}

struct subobject *subobject_primary(const struct hierarchy *hierarchy,
                                    const struct subobject *subobject)
{
    const struct shape *shape = subobject->shape;

    if (!shape || !shape->primary)
        return NULL;
    if (shape->primary_is_virtual)
        return hierarchy_virtual_base(hierarchy, shape->primary->record->name);
    for (uint32_t i = 0; i < subobject->base_count; i++)
        if (subobject->bases[i]->shape == shape->primary && !subobject->bases[i]->is_virtual)
            return subobject->bases[i];
    return NULL;
}

bool subobject_lost_primary(const struct hierarchy *hierarchy, const struct subobject *subobject)
{
    const struct subobject *primary = subobject_primary(hierarchy, subobject);

    return primary && primary->is_virtual && primary->claimed_by != subobject;
}

bool subobject_contains(const struct subobject *outer, const struct subobject *inner)
{
    const struct subobject *root = inner->root;

    for (; inner; inner = inner->parent)
        if (inner == outer)
            return true;
    if (!root->is_virtual || !outer->shape)
        return false;
    ARRAY_EACH (base, outer->shape->virtual_bases, outer->shape->virtual_base_count)
        if (base->type->name == root->name)
            return true;
    return false;
}
