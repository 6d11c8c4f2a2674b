#include "abi/microsoft/microsoft.h"

#include "layout/vtables.h"

// A virtual base is never primary, and a base always keeps its tail padding.
static void classify(struct shapes *shapes, struct shape *shape)
{
    (void)shapes;
    shape->may_be_pod = true;
    if (!shape_has_own_vfptr(shape))
        shape->primary = shape_dynamic_base_at_start(shape);
}

// It takes one to four words, by what the compiler knew of the class at the pointer's first use.
static uint64_t member_pointer_size(const struct type *pointer)
{
    (void)pointer;
    return UNKNOWN;
}

static void place_virtual_bases(struct hierarchy *hierarchy, const struct class_symbol *vtable)
{
    (void)vtable;
    hierarchy->has_unplaced_fields = true;
}

static void list_footprints(struct shapes *shapes, const struct shape *shape,
                            footprint_list *footprints)
{
    uint64_t size = shape->is_empty ? 0 : shape->record->size;

    (void)shapes;
    if (!shape->virtual_base_count && is_power_of_two(shape->align))
        VECTOR_PUSH(footprints, (struct footprint){size, size, shape->align, 0, shape->is_empty});
}

static void list_base_footprints(struct shapes *shapes, const struct shape *shape,
                                 footprint_list *footprints)
{
    const struct record *record = shape->record;
    uint64_t end = shape_has_own_vfptr(shape) ? record->toolchain->target.pointer_size : 0;

    (void)shapes;
    if (shape->virtual_base_count)
        return;
    for (uint32_t i = 0; i < record->base_count; i++) {
        const struct shape *base = shape->bases[i].shape;

        end = MAX(end, record->bases[i].offset + (base->is_empty ? 0 : base->record->size));
    }
    VECTOR_PUSH(footprints, (struct footprint){.data_size = end, .size = end});
}

static const struct vtables *build_vtables(struct layouts *layouts, struct layout *layout,
                                           const struct class_symbol *symbol, bool is_certain,
                                           struct arena *arena)
{
    (void)layouts, (void)symbol, (void)is_certain;
    if (!layout->shape->has_opaque_base)
        layout_add_unknown(layout, arena,
                           (struct unknown_reason){.kind = UNKNOWN_MICROSOFT_ABI,
                                                   .subject = layout->shape->record->name});
    return ARENA_NEW(arena, struct vtables);
}

const struct cxx_abi microsoft_abi = {
    .offset_table = "vbtable",
    .classify = classify,
    .member_pointer_size = member_pointer_size,
    .place_virtual_bases = place_virtual_bases,
    .list_footprints = list_footprints,
    .list_base_footprints = list_base_footprints,
    .build_vtables = build_vtables,
};
