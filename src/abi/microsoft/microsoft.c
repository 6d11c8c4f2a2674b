#include "abi/microsoft/microsoft.h"

#include "abi/microsoft/layouts.h"
#include "abi/microsoft/placement.h"
#include "abi/microsoft/tables.h"

// A virtual base is never primary, and a base always keeps its tail padding.
static void classify(struct shapes *shapes, struct shape *shape)
{
    (void)shapes;
    shape->may_be_pod = true;
    for (uint32_t i = 0; i < shape->record->base_count && !has_extendable_vfptr(shape); i++) {
        const struct shape *base = shape->bases[i].shape;

        if (!shape->record->bases[i].is_virtual && base && has_extendable_vfptr(base))
            shape->primary = base;
    }
}

static unsigned least_oddity(const struct ms_layouts *layouts)
{
    unsigned least = UINT32_MAX;

    ARRAY_EACH (variant, layouts->variants, layouts->variant_count)
        least = MIN(least, variant->oddity);
    return least;
}

// The general derivation knows neither the vbptr nor that a 32-bit class's size need not be a
// multiple of its alignment. Like it, this takes a class that shows no sign of packing as plain.
static void finish(struct shapes *shapes, struct shape *shape)
{
    ms_class_of(shapes, shape); // no shape may change once other threads can see it
    if (shape->virtual_base_count == 0)
        return;

    const struct ms_layouts *layouts = ms_likely_layouts(shapes, shape);
    uint64_t vbptr = vbptr_offset_in(shape, layouts);
    unsigned least = least_oddity(layouts);
    align_set align = 0;
    align_set rounding = 0;

    if (vbptr != UNKNOWN)
        shape->data_end =
            MAX(shape->data_end, vbptr + shape->record->toolchain->target.pointer_size);
    ARRAY_EACH (variant, layouts->variants, layouts->variant_count)
        if (variant->oddity == least) {
            align |= variant->align;
            rounding |= MIN(variant->align, lowest_bit(variant->non_virtual_size));
        }
    shape->align = align ? align : align_range(1, MAX(highest_bit(shape->record->size), 2));
    shape->non_virtual_align = align ? rounding : shape->align;
    shape->align_basis = is_power_of_two(shape->align) ? BASIS_DERIVED : BASIS_UNKNOWN;
    if (least == 0)
        shape->is_packed = shape->has_unexplained_gap = false;
}

// It takes one to four words, by what the compiler knew of the class at the pointer's first use.
static uint64_t member_pointer_size(const struct type *pointer)
{
    (void)pointer;
    return UNKNOWN;
}

// Its offsets are 32 bits wide, and on a 32-bit target any with more than one field aligns to 8.
static uint64_t member_pointer_align(const struct type *pointer, uint64_t size)
{
    if (pointer->toolchain->target.pointer_size == 4)
        return size > 4 ? 8 : 4;
    return type_bare(pointer->target)->kind == TYPE_FUNCTION ? 8 : 4;
}

static void list_footprints(struct shapes *shapes, const struct shape *shape,
                            footprint_list *footprints)
{
    const struct ms_layouts *layouts = ms_likely_layouts(shapes, shape);
    unsigned least = least_oddity(layouts);

    ARRAY_EACH (variant, layouts->variants, layouts->variant_count)
        if (variant->oddity == least)
            VECTOR_PUSH(footprints,
                        (struct footprint){variant->non_virtual_size, variant->non_virtual_size,
                                           variant->align, 0, shape->is_empty});
}

// The class's own vfptr shifts everything by a multiple of the class's alignment.
static void list_base_footprints(struct shapes *shapes, const struct shape *shape,
                                 footprint_list *footprints)
{
    const struct record *record = shape->record;
    uint64_t end = 0;

    if (shape->virtual_base_count || shape->has_opaque_base)
        return;
    if (shape_has_own_vfptr(shape)) {
        if (!is_power_of_two(shape->align))
            return;
        end = align_up(record->toolchain->target.pointer_size, shape->align);
    }
    for (uint32_t i = 0; i < record->base_count; i++) {
        AUTO(free) footprint_list ways = {0};

        list_footprints(shapes, shape->bases[i].shape, &ways);
        if (ways.count == 0)
            return;
        VECTOR_EACH (way, &ways)
            if (way->size != ways.items[0].size)
                return;
        end = MAX(end, record->bases[i].offset + ways.items[0].size);
    }
    VECTOR_PUSH(footprints, (struct footprint){.data_size = end, .size = end});
}

const struct cxx_abi microsoft_abi = {
    .offset_table = "vbtable",

    .classify = classify,
    .finish = finish,
    .member_pointer_size = member_pointer_size,
    .member_pointer_align = member_pointer_align,
    .place_virtual_bases = ms_place_virtual_bases,
    .list_footprints = list_footprints,
    .list_base_footprints = list_base_footprints,
    .build_vtables = ms_build_tables,
};
