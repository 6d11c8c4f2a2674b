#include "advice/record_packing.h"

#include "base/text.h"
#include "layout/extent.h"

#include <ctype.h>

#define NOT_REPRODUCED                                                                   \
    "the ABI's rules do not give its present layout; it may have unnamed bit-fields or " \
    "overlapping members"
#define COMPILER_DECIDES "the compiler, not the source, decides the order in this language"

enum {
    MAX_BIT_FIELD_UNIT = 16,
};

void record_packing_free(struct record_packing *problem)
{
    packing_free(&problem->packing);
    VECTOR_FREE(&problem->members);
    VECTOR_FREE(&problem->virtual_bases);
}

static bool was_written_by_compiler(const struct record *record)
{
    switch (record->toolchain->language) {
    case LANGUAGE_GO: // the insides of maps and channels
        return strchr(record->name, '<') || starts_with(record->name, "noalg.");
    case LANGUAGE_RUST: // tuples, references and closures
        return strchr("(&*", record->name[0]) || strchr(record->name, '{');
    default:
        return record->naming == NAMED_BY_USE && !strstr(record->name, "<unnamed-type-");
    }
}

static const char *check_language(const struct record *record)
{
    if (record->toolchain->language == LANGUAGE_OTHER)
        return "the layout rules of its language are not modelled";
    if (record->variant_count || record->is_variant)
        return COMPILER_DECIDES;
    return was_written_by_compiler(record) ? "the compiler wrote this type" : NULL;
}

static const char *check_bit_fields(const struct record *record)
{
    const struct toolchain *toolchain = record->toolchain;
    bool has_other_rules =
        toolchain->target.machine == MACHINE_AVR ||
        (toolchain_has_microsoft_bit_fields(toolchain) && toolchain->max_field_align);

    ARRAY_EACH (member, record->members, record->member_count)
        if (member->bit_size && (has_other_rules || member->stated_align))
            return "its bit-fields follow rules that are not modelled";
    return NULL;
}

static bool has_vbptr(const struct row *rows, size_t count)
{
    ARRAY_EACH (row, rows, count)
        if (row->kind == ROW_VBPTR || has_vbptr(row->rows, row->row_count))
            return true;
    return false;
}

static const char *check_layout(const struct layout *layout)
{
    const struct shape *shape = layout->shape;
    const struct toolchain *toolchain = shape->record->toolchain;

    if (layout->padding.bytes == UNKNOWN || shape->has_opaque_base || shape->holds_doubts)
        return "part of its layout is unknown";
    // There the flag also aligns double and long long to 8, but only in some positions.
    if (toolchain_has_microsoft_bit_fields(toolchain) &&
        toolchain->target.machine == MACHINE_I386 &&
        !target_has_microsoft_bit_fields(&toolchain->target))
        return "the alignments that -mms-bitfields gives on i386 are not modelled";
    if (shape->is_packed && !toolchain->max_field_align)
        return "it is packed, and the debug info does not say how";
    if (toolchain->omits_alignment &&
        (shape->has_unexplained_gap || !is_power_of_two(shape->align)))
        return ALIGNMENT_NOT_RECORDED;
    if (!is_power_of_two(shape->align))
        return shape->has_unexplained_gap && !toolchain_has_microsoft_bit_fields(toolchain)
                   ? NOT_REPRODUCED
                   : "its alignment is unknown";
    if (shape->align_is_partial)
        return "the alignment of some part of it is unknown";
    if (has_vbptr(layout->rows, layout->row_count))
        return "the places of virtual bases in another order are not modelled for Microsoft's ABI";
    if (toolchain->max_field_align && shape->record->base_count)
        return "the places of bases under -fpack-struct are not modelled";
    return check_bit_fields(shape->record);
}

// Whether a subobject of this class lies at the very start of `shape`.
static bool starts_with_class(struct shapes *shapes, const struct shape *shape, const char *name)
{
    if (!shape || shape->record->name == name)
        return shape != NULL;
    for (uint32_t i = 0; i < shape->record->base_count; i++)
        if (shape->record->bases[i].offset == 0 &&
            starts_with_class(shapes, shape->bases[i].shape, name))
            return true;
    ARRAY_EACH (member, shape->record->members, shape->record->member_count)
        if (member->bit_offset == 0 &&
            starts_with_class(shapes, shape_of_type(shapes, type_innermost(member->type)), name))
            return true;
    return false;
}

// Two objects of one class may not share an address, even if they are empty.
static bool clashes_at_start(struct shapes *shapes, const struct layout *layout,
                             const struct member *member)
{
    const struct hierarchy *hierarchy = &layout->hierarchy;
    const struct shape *type = shape_of_type(shapes, type_innermost(member->type));

    for (size_t i = 1; type && i < hierarchy->count; i++)
        if (hierarchy->all[i]->offset == 0 && hierarchy->all[i]->shape->is_empty &&
            starts_with_class(shapes, type, hierarchy->all[i]->name))
            return true;
    return false;
}

static const char *add_members(struct shapes *shapes, struct record_packing *problem)
{
    const struct record *record = problem->layout->shape->record;
    uint64_t max_align = record->toolchain->max_field_align;

    ARRAY_EACH (member, record->members, record->member_count) {
        uint64_t size = type_size(shapes, member->type);
        align_set align = member_align(shapes, member);

        if (member->is_vfptr)
            continue;
        // -fpack-struct=N lowers an alignment that a member asks for, and plain -fpack-struct does
        // not. The second looks like the first with N = 1.
        if (max_align == 1 && member->stated_align > 1)
            return "it is packed, and the debug info does not say how";
        align = max_align ? align_capped(align, max_align) : align;
        if (size == UNKNOWN || !is_power_of_two(align))
            return "the size or alignment of a member is unknown";
        if (member->bit_size && (size > MAX_BIT_FIELD_UNIT || member->bit_size > 8 * size))
            return "its bit-fields follow rules that are not modelled";

        struct item item = {
            .bits = member->bit_size ? member->bit_size : 8 * size,
            .align = align,
            .unit = member->bit_size ? size : 0,
            .avoids_start = clashes_at_start(shapes, problem->layout, member),
            .present_offset = member->bit_offset / 8,
        };
        VECTOR_PUSH(&problem->members, member);
        VECTOR_PUSH(&problem->packing.items, item);
    }
    return NULL;
}

// Sets the packing's start, and `end` to where the members then end.
static bool reproduces_members(struct record_packing *problem, uint64_t start, struct frontier *end)
{
    struct packing *packing = &problem->packing;

    packing->start = start;
    *end = packing_start(packing);
    for (size_t i = 0; i < problem->members.count; i++)
        if (packing_place(packing, &packing->items.items[i], end) !=
            problem->members.items[i]->bit_offset)
            return false;
    return true;
}

// Of the places where the bases may end, takes the last that gives the present offsets.
static bool choose_start(struct shapes *shapes, struct record_packing *problem,
                         struct frontier *end)
{
    const struct layout *layout = problem->layout;
    AUTO(free) footprint_list starts = {0};
    const struct footprint *best = NULL;

    layout->shape->abi->list_base_footprints(shapes, layout->shape, &starts);
    VECTOR_EACH (start, &starts)
        if ((!best || start->data_size > best->data_size) &&
            reproduces_members(problem, 8 * start->data_size, end))
            best = start;
    // An empty base past the data can push members aside in ways that are not modelled.
    ARRAY_EACH (each, layout->hierarchy.all, layout->hierarchy.count)
        if (best && (*each)->shape->is_empty && (*each)->offset > 0 &&
            ((*each)->is_virtual ||
             (!(*each)->root->is_virtual && (*each)->offset >= best->data_size)))
            return false;
    problem->packing.min_size = best ? best->size : 0;
    return best && reproduces_members(problem, 8 * best->data_size, end);
}

// Takes the largest footprint of a virtual base that puts it at its offset and ends by `limit`.
static bool add_virtual_base(struct shapes *shapes, struct record_packing *problem,
                             const struct subobject *base, uint64_t *end, uint64_t limit)
{
    AUTO(free) footprint_list footprints = {0};
    struct virtual_base_extent best = {0};

    base->shape->abi->list_footprints(shapes, base->shape, &footprints);
    VECTOR_EACH (footprint, &footprints)
        if (align_up(*end, footprint->align) == base->offset &&
            base->offset + footprint->size <= limit)
            best = (struct virtual_base_extent){MAX(best.size, footprint->size),
                                                MAX(best.align, footprint->align)};
    VECTOR_PUSH(&problem->packing.virtual_bases, best);
    VECTOR_PUSH(&problem->virtual_bases, base->name);
    *end = base->offset + best.size;
    return best.align != 0;
}

static bool add_virtual_bases(struct shapes *shapes, struct record_packing *problem, uint64_t end)
{
    const struct hierarchy *hierarchy = &problem->layout->hierarchy;
    const struct subobject *pending = NULL;

    ARRAY_EACH (each, hierarchy->virtual_bases, hierarchy->virtual_base_count) {
        if ((*each)->claimed_by || (*each)->offset == 0)
            continue;
        if (pending && !add_virtual_base(shapes, problem, pending, &end, (*each)->offset))
            return false;
        pending = *each;
    }
    return !pending ||
           add_virtual_base(shapes, problem, pending, &end, problem->layout->shape->record->size);
}

const char *record_packing_build(struct shapes *shapes, const struct layout *layout,
                                 struct record_packing *result)
{
    const struct record *record = layout->shape->record;
    const struct toolchain *toolchain = record->toolchain;
    const char *refusal = check_language(record);
    struct frontier end;

    result->layout = layout;
    result->packing = (struct packing){
        .align = layout->shape->align,
        .bit_field_rule = toolchain->max_field_align ? BIT_FIELDS_PACKED : BIT_FIELDS_SYSTEM_V,
        .pads_empty_end = toolchain->language == LANGUAGE_GO,
    };
    if (refusal || (refusal = check_layout(layout)) || (refusal = add_members(shapes, result)))
        return refusal;
    VECTOR_EACH (item, &result->packing.items)
        if (item->unit && toolchain_has_microsoft_bit_fields(toolchain))
            result->packing.bit_field_rule = BIT_FIELDS_MICROSOFT;
    if (choose_start(shapes, result, &end) &&
        add_virtual_bases(shapes, result, bits_to_bytes(end.bit)) &&
        packing_size(&result->packing, end) == record->size)
        return NULL;
    if (toolchain->omits_alignment)
        return ALIGNMENT_NOT_RECORDED;
    // rustc picks a smallest order unless the struct is repr(C). So one that lies in the order of
    // its source, and could be smaller, is repr(C), and any other is rustc's own work.
    return toolchain->language == LANGUAGE_RUST ? COMPILER_DECIDES : NOT_REPRODUCED;
}
