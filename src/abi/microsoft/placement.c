#include "abi/microsoft/placement.h"

#include "abi/microsoft/constructors.h"
#include "abi/microsoft/table_bytes.h"
#include "abi/overrider.h"

#include <string.h>

typedef VECTOR(const struct ms_placement *) placement_list;

uint64_t vbptr_offset_in(const struct shape *shape, const struct ms_layouts *layouts)
{
    if (shape->record->states_vbptr)
        return shape->record->vbptr_offset;
    ARRAY_EACH (placement, layouts->placements, layouts->placement_count)
        if (placement->vbptr_offset != layouts->placements[0].vbptr_offset)
            return UNKNOWN;
    return layouts->placement_count ? layouts->placements[0].vbptr_offset : UNKNOWN;
}

static void place_vbptrs(struct hierarchy *hierarchy, const struct class_symbol *tables)
{
    const struct shape *shape = hierarchy->complete->shape;
    const struct vptrs *vbptrs = vptrs_of(hierarchy->shapes, shape, VBPTR);

    hierarchy->has_unplaced_fields = shape->has_opaque_base;
    ARRAY_EACH (vbptr, vbptrs->items, vbptrs->count) {
        struct subobject *subobject = vptr_subobject(hierarchy, vbptr);
        const struct shape *introducer = vbptr->introducer;
        uint64_t offset = introducer->record->states_vbptr ? introducer->record->vbptr_offset
                                                           : read_vbptr_offset(tables, vbptr);

        if (offset == UNKNOWN)
            offset = vbptr_offset_in(introducer,
                                     ms_layouts_of(hierarchy->shapes, introducer, ALL_LAYOUTS));
        hierarchy->has_unplaced_fields |= !subobject || offset == UNKNOWN;
        if (subobject) {
            subobject->has_vbptr = true;
            subobject->vbptr_offset = offset;
        }
    }
}

static struct subobject *base_at(const struct hierarchy *hierarchy, uint32_t index)
{
    return hierarchy_virtual_base(hierarchy,
                                  hierarchy->complete->shape->virtual_bases[index].type->name);
}

static void list_fitting(const struct hierarchy *hierarchy, const struct ms_layouts *layouts,
                         placement_list *fitting)
{
    ARRAY_EACH (placement, layouts->placements, layouts->placement_count) {
        bool fits = true;

        for (uint32_t i = 0; i < hierarchy->virtual_base_count && fits; i++) {
            const struct subobject *base = base_at(hierarchy, i);
            bool has_vtordisp = placement->vtordisps >> i & 1;

            fits = (base->offset == UNKNOWN || base->offset == placement->offsets[i]) &&
                   (base->vtordisp == VTORDISP_UNCERTAIN ||
                    has_vtordisp == (base->vtordisp == VTORDISP_PRESENT));
        }
        if (fits)
            VECTOR_PUSH(fitting, placement);
    }
}

// Whether a function of the base is overridden from outside it, so that a vtordisp would show in
// the thunks.
static bool is_overridden(const struct hierarchy *hierarchy, const struct subobject *base)
{
    SCOPED(arena_free) struct arena arena = {0};
    struct overriders overriders = {.hierarchy = hierarchy, .arena = &arena};
    bool found = false;

    ARRAY_EACH (each, hierarchy->all, hierarchy->count)
        ARRAY_EACH (function, (*each)->shape->functions, (*each)->shape->function_count)
            found =
                found ||
                ((*each)->root == base &&
                 find_final_overrider(&overriders, *each, function->key).subobject->root != base);
    map_free(&overriders.above_virtual_bases);
    return found;
}

static void keep_plainest(placement_list *fitting)
{
    unsigned least = UINT32_MAX;
    size_t kept = 0;

    VECTOR_EACH (placement, fitting)
        least = MIN(least, (*placement)->oddity);
    VECTOR_EACH (placement, fitting)
        if ((*placement)->oddity == least)
            fitting->items[kept++] = *placement;
    fitting->count = kept;
}

static uint64_t agreed_offset(const placement_list *fitting, uint32_t index)
{
    VECTOR_EACH (placement, fitting)
        if ((*placement)->offsets[index] != fitting->items[0]->offsets[index])
            return UNKNOWN;
    return fitting->items[0]->offsets[index];
}

static enum vtordisp agreed_vtordisp(const placement_list *fitting, uint32_t index)
{
    uint64_t first = fitting->items[0]->vtordisps;

    VECTOR_EACH (placement, fitting)
        if (((*placement)->vtordisps ^ first) >> index & 1)
            return VTORDISP_UNCERTAIN;
    return first >> index & 1 ? VTORDISP_PRESENT : VTORDISP_ABSENT;
}

static void take_agreed(struct subobject *base, uint32_t index, const placement_list *fitting,
                        bool takes_offset)
{
    if (takes_offset && agreed_offset(fitting, index) != UNKNOWN)
        base->offset = agreed_offset(fitting, index);
    if (agreed_vtordisp(fitting, index) != VTORDISP_UNCERTAIN)
        base->vtordisp = agreed_vtordisp(fitting, index);
}

static void take_from_tables(struct hierarchy *hierarchy, const struct class_symbol *tables,
                             const uint64_t *offsets, enum basis basis)
{
    for (uint32_t i = 0; i < hierarchy->virtual_base_count; i++) {
        base_at(hierarchy, i)->offset = offsets[i];
        base_at(hierarchy, i)->basis = offsets[i] == UNKNOWN ? BASIS_UNKNOWN : basis;
    }
    hierarchy_spread_offsets(hierarchy);
    ARRAY_EACH (base, hierarchy->virtual_bases, hierarchy->virtual_base_count)
        if ((*base)->vtordisp == VTORDISP_UNCERTAIN && (*base)->offset != UNKNOWN)
            (*base)->vtordisp = read_vtordisp(hierarchy, tables, *base);
}

// The lack of room rules a vtordisp out, even where the rules cannot be followed.
static void rule_out_vtordisps(const struct hierarchy *hierarchy)
{
    ARRAY_EACH (base, hierarchy->virtual_bases, hierarchy->virtual_base_count) {
        uint64_t offset = (*base)->offset;
        uint64_t used = hierarchy->complete->shape->data_end;

        ARRAY_EACH (other, hierarchy->virtual_bases, hierarchy->virtual_base_count)
            if ((*other)->offset < offset && (*other)->shape)
                used = MAX(used, (*other)->offset + (*other)->shape->data_end);
        if ((*base)->vtordisp == VTORDISP_UNCERTAIN && offset < used + VTORDISP_SIZE)
            (*base)->vtordisp = VTORDISP_ABSENT;
    }
}

// Bases of no size can share an offset, and others may have none, so their order is given too.
static void put_in_memory_order(struct hierarchy *hierarchy, const struct ms_class *class)
{
    size_t count = hierarchy->virtual_base_count;
    AUTO(free) struct subobject **ordered = xcalloc(count, sizeof(struct subobject *));

    if (class->order_count == 0)
        return;
    for (size_t i = 0; i < count; i++)
        ordered[i] = base_at(hierarchy, class->orders[0].placed[i]);
    memcpy(hierarchy->virtual_bases, ordered, count * sizeof(struct subobject *));
}

static const struct ms_placement *find_confirmed(const struct hierarchy *hierarchy,
                                                 const struct class_symbol *tables)
{
    for (enum ms_reach reach = PLAIN_LAYOUTS; tables && reach <= ALL_LAYOUTS; reach++) {
        const struct ms_layouts *layouts =
            ms_layouts_of(hierarchy->shapes, hierarchy->complete->shape, reach);

        ARRAY_EACH (placement, layouts->placements, layouts->placement_count)
            if (vbtable_is_confirmed(hierarchy, tables, placement))
                return placement;
    }
    return NULL;
}

static bool is_settled(const struct hierarchy *hierarchy)
{
    ARRAY_EACH (base, hierarchy->virtual_bases, hierarchy->virtual_base_count)
        if ((*base)->offset == UNKNOWN || (*base)->vtordisp == VTORDISP_UNCERTAIN)
            return false;
    return true;
}

// For a class with a vbtable whose constructors were all inlined, or cannot be followed. As with
// packing, a #pragma that has left no trace is taken to be absent. But none is ever taken to be
// there: without an override only a #pragma gives a vtordisp, and an attribute may fit as well.
static void take_plainest_vtordisps(struct hierarchy *hierarchy, placement_list *fitting,
                                    bool is_narrowed)
{
    keep_plainest(fitting);
    for (uint32_t i = 0; fitting->count && i < hierarchy->virtual_base_count; i++) {
        struct subobject *base = base_at(hierarchy, i);

        if (base->vtordisp != VTORDISP_UNCERTAIN || base->offset == UNKNOWN)
            continue;

        enum vtordisp plainest = agreed_vtordisp(fitting, i);
        if (is_overridden(hierarchy, base) ? is_narrowed : plainest == VTORDISP_ABSENT)
            base->vtordisp = plainest;
    }
}

// Fills in what the tables have left open. `offsets` are those from the vbtable's bytes, or NULL.
static void derive_the_rest(struct hierarchy *hierarchy, const uint64_t *offsets)
{
    const struct shape *shape = hierarchy->complete->shape;
    SCOPED(arena_free) struct arena arena = {0};
    AUTO(free) placement_list fitting = {0};
    struct ms_layouts narrowed;

    list_fitting(hierarchy,
                 ms_layouts_of(hierarchy->shapes, shape, offsets ? PLAIN_LAYOUTS : ALL_LAYOUTS),
                 &fitting);

    bool is_narrowed = offsets && fitting.count == 0;
    if (is_narrowed) {
        narrowed = ms_layouts_with(hierarchy->shapes, shape, offsets, &arena);
        list_fitting(hierarchy, &narrowed, &fitting);
    }
    for (uint32_t i = 0; fitting.count && i < shape->virtual_base_count; i++)
        take_agreed(base_at(hierarchy, i), i, &fitting, offsets == NULL);
    if (offsets)
        take_plainest_vtordisps(hierarchy, &fitting, is_narrowed);
    hierarchy_spread_offsets(hierarchy);
}

void ms_place_virtual_bases(struct hierarchy *hierarchy, const struct class_symbol *tables)
{
    const struct shape *shape = hierarchy->complete->shape;
    const struct ms_class *class = ms_class_of(hierarchy->shapes, shape);
    AUTO(free) uint64_t *offsets = xcalloc(shape->virtual_base_count, sizeof *offsets);
    bool has_bytes = read_vbtable(hierarchy, tables, offsets);
    const struct ms_placement *confirmed = has_bytes ? NULL : find_confirmed(hierarchy, tables);

    place_vbptrs(hierarchy, tables);
    for (uint32_t i = 0; i < shape->virtual_base_count; i++) {
        struct subobject *base = base_at(hierarchy, i);
        bool may_have_vfptr =
            !base->shape || base->shape->has_opaque_base || has_extendable_vfptr(base->shape);

        base->vtable_offset = VBTABLE_ENTRY_SIZE * (int64_t) class->vbtable_indexes[i];
        base->vtordisp = may_have_vfptr ? VTORDISP_UNCERTAIN : VTORDISP_ABSENT;
    }
    if (has_bytes || confirmed)
        take_from_tables(hierarchy, tables, has_bytes ? offsets : confirmed->offsets,
                         has_bytes ? BASIS_VTABLE : BASIS_DERIVED);
    rule_out_vtordisps(hierarchy);
    if (has_bytes)
        read_constructors(hierarchy, tables);
    if (!is_settled(hierarchy))
        derive_the_rest(hierarchy, has_bytes ? offsets : NULL);
    put_in_memory_order(hierarchy, class);
}
