#include "abi/microsoft/vptrs.h"

#include "base/hash.h"

typedef VECTOR(struct vptr) vptr_list;

static uint64_t hash_path(const struct vptr *vptr)
{
    uint64_t hash = 0;

    ARRAY_EACH (name, vptr->path, vptr->path_length)
        hash = hash_mix(hash, (uintptr_t)*name);
    return hash;
}

static bool extend_repeated_paths(vptr_list *list, struct arena *arena)
{
    SCOPED(map_free) struct map seen = {0};
    SCOPED(map_free) struct map repeated = {0};
    bool grew = false;

    VECTOR_EACH (vptr, list)
        if (!map_add(&seen, hash_path(vptr)))
            map_add(&repeated, hash_path(vptr));
    VECTOR_EACH (vptr, list) {
        if (!vptr->next_in_path || !map_has(&repeated, hash_path(vptr)))
            continue;

        const char **path = ARENA_ARRAY(arena, const char *, vptr->path_length + 1);
        for (size_t i = 0; i < vptr->path_length; i++)
            path[i] = vptr->path[i];
        path[vptr->path_length++] = TAKE(vptr->next_in_path);
        vptr->path = path;
        grew = true;
    }
    return grew;
}

// `seen` holds the virtual bases that an earlier base has brought along.
static void inherit(struct shapes *shapes, const struct shape *shape, uint32_t index,
                    enum vptr_kind kind, struct map *seen, vptr_list *list)
{
    const struct base *stated = &shape->record->bases[index];
    const struct shape *base = shape->bases[index].shape;
    const char *name = stated->type->name;
    bool is_extended = kind == VFPTR ? base == shape->primary && !stated->is_virtual
                                     : (int)index == ms_class_of(shapes, shape)->shared_vbptr_base;

    if (!base || (stated->is_virtual && !map_add(seen, (uintptr_t)name)))
        return;

    const struct vptrs *inherited = vptrs_of(shapes, base, kind);
    ARRAY_EACH (each, inherited->items, inherited->count) {
        struct vptr vptr = *each;

        if (vptr.virtual_base && map_has(seen, (uintptr_t)vptr.virtual_base))
            continue;
        if (!vptr.path_length || vptr.path[vptr.path_length - 1] != name)
            vptr.next_in_path = name;
        if (vptr.user == base && is_extended)
            vptr.user = shape;
        if (!vptr.virtual_base && stated->is_virtual)
            vptr.virtual_base = name;
        else if (!vptr.virtual_base)
            vptr.offset += stated->offset;
        VECTOR_PUSH(list, vptr);
    }
    ARRAY_EACH (inner, base->virtual_bases, base->virtual_base_count)
        map_add(seen, (uintptr_t)inner->type->name);
}

const struct vptrs *vptrs_of(struct shapes *shapes, const struct shape *shape, enum vptr_kind kind)
{
    struct ms_class *class = ms_class_of(shapes, shape);
    const struct vptrs *known = class->vptrs[kind];
    SCOPED(map_free) struct map seen = {0};
    AUTO(free) vptr_list list = {0};

    if (known)
        return known;
    if (kind == VFPTR ? shape_has_own_vfptr(shape) : class->has_own_vbptr)
        VECTOR_PUSH(
            &list,
            (struct vptr){.introducer = shape, .user = shape, .next_in_path = shape->record->name});
    for (uint32_t i = 0; i < shape->record->base_count; i++)
        inherit(shapes, shape, class->order_count ? class->orders[0].declared[i] : i, kind, &seen,
                &list);
    while (extend_repeated_paths(&list, &shapes->arena)) {
    }

    struct vptrs vptrs = {ARENA_COPY_VECTOR(&shapes->arena, &list), list.count};
    const struct vptrs *own = arena_copy(&shapes->arena, &vptrs, sizeof vptrs);
    return atomic_compare_exchange_strong(&class->vptrs[kind], &known, own) ? own : known;
}

static struct subobject *find_within(struct subobject *subobject, const struct vptr *vptr)
{
    struct subobject *found = NULL;

    if (!subobject->shape || subobject->offset_in_root > vptr->offset ||
        vptr->offset - subobject->offset_in_root >= subobject->shape->record->size)
        return NULL;
    if (subobject->offset_in_root == vptr->offset &&
        is_same_class(subobject->shape, vptr->introducer))
        return subobject;
    for (uint32_t i = 0; i < subobject->base_count && !found; i++)
        if (!subobject->bases[i]->is_virtual)
            found = find_within(subobject->bases[i], vptr);
    return found;
}

struct subobject *vptr_subobject(const struct hierarchy *hierarchy, const struct vptr *vptr)
{
    struct subobject *root = vptr->virtual_base
                                 ? hierarchy_virtual_base(hierarchy, vptr->virtual_base)
                                 : hierarchy->complete;

    return root ? find_within(root, vptr) : NULL;
}

const struct vptr *main_vbptr(struct shapes *shapes, const struct shape *shape)
{
    const struct vptrs *vbptrs = vptrs_of(shapes, shape, VBPTR);

    ARRAY_EACH (vbptr, vbptrs->items, vbptrs->count)
        if (vbptr->user == shape)
            return vbptr;
    return NULL;
}
