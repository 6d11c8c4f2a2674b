#include "shape/alignment.h"

#include "base/vector.h"
#include "shape/extent.h"

// A base or member, in bits.
struct part {
    uint64_t start;
    uint64_t previous_end; // of the parts before it, at the most; or UNKNOWN
    uint64_t width;        // of a bit-field
    uint64_t type_size;    // of a bit-field, in bytes
    align_set align;
    bool is_base;
    bool is_record;       // which may be packed itself without showing it
    bool resists_packing; // its declaration asks for this alignment
};

struct parts {
    const struct shape *shape;
    VECTOR(struct part) list;
    uint64_t end; // or UNKNOWN
    align_set virtual_align;
};

static void parts_free(struct parts *parts)
{
    VECTOR_FREE(&parts->list);
}

static void add_part(struct parts *parts, struct part part, uint64_t end)
{
    part.previous_end = parts->shape->record->kind == RECORD_UNION ? 0 : parts->end;
    if (part.start != UNKNOWN)
        VECTOR_PUSH(&parts->list, part);
    if (parts->end == UNKNOWN && part.start > 0 && parts->shape->record->kind != RECORD_UNION)
        parts->end = 0;
    parts->end = MAX(parts->end, end);
}

static void add_base(struct parts *parts, const struct base *stated, const struct shape *base)
{
    uint64_t size = base ? base->record->size : UNKNOWN;
    struct part part = {
        .start = 8 * stated->offset,
        .align = base ? base->non_virtual_align : ANY_ALIGN,
        .is_base = true,
        .is_record = true,
    };

    // An empty part moves on when it meets another of its type, which needs no explaining.
    if (!base || base->may_be_empty)
        parts->end = MAX(parts->end, part.start);
    add_part(parts, part, size == UNKNOWN ? UNKNOWN : part.start + 8 * size);
}

static void add_member(struct shapes *shapes, struct parts *parts, const struct member *member)
{
    const struct toolchain *toolchain = parts->shape->record->toolchain;
    const struct shape *inner = shape_of_type(shapes, type_innermost(member->type));
    uint64_t end = member_end_bit(shapes, member);
    struct part part = {
        .start = member->bit_offset,
        .width = member->bit_size,
        .type_size = type_size(shapes, member->type),
        .align = member_align(shapes, member),
        .is_record = inner != NULL,
        // clang also repeats a typedef's alignment on the member, which packing does override.
        .resists_packing =
            member->stated_align && (toolchain->compiler != COMPILER_CLANG ||
                                     !(type_align(shapes, member->type) & member->stated_align)),
    };

    if (part.width && end != UNKNOWN && is_power_of_two(part.type_size) &&
        target_has_microsoft_bit_fields(&toolchain->target))
        end = align_up(end, 8 * part.type_size);
    if (inner && inner->may_be_empty)
        parts->end = MAX(parts->end, part.start);
    add_part(parts, part, end);
}

static void list_parts(struct shapes *shapes, const struct shape *shape, struct parts *parts)
{
    const struct record *record = shape->record;
    const struct toolchain *toolchain = record->toolchain;
    unsigned pointer_size = toolchain->target.pointer_size;

    *parts = (struct parts){.shape = shape, .virtual_align = 1};
    if (shape->is_dynamic && (!shape->primary || shape->primary_is_virtual)) {
        struct part vfptr = {
            .align = shape->primary
                         ? shape->primary->non_virtual_align
                         : target_scalar_align(&toolchain->target, toolchain_abi(toolchain),
                                               pointer_size, false),
            .is_base = shape->primary != NULL,
        };
        add_part(parts, vfptr, 8 * (uint64_t)pointer_size);
    }
    // The primary base lies first, wherever it is declared.
    for (int is_later = 0; is_later <= 1; is_later++)
        for (uint32_t i = 0; i < record->base_count; i++)
            if (!record->bases[i].is_virtual && (record->bases[i].offset > 0) == is_later)
                add_base(parts, &record->bases[i], shape->bases[i].shape);
    ARRAY_EACH (member, record->members, record->member_count)
        if (!member->is_vfptr)
            add_member(shapes, parts, member);
    ARRAY_EACH (base, shape->virtual_bases, shape->virtual_base_count)
        parts->virtual_align =
            align_larger(parts->virtual_align, base->shape ? base->shape->align : ANY_ALIGN);
    if (shape->has_opaque_base)
        parts->virtual_align = align_larger(parts->virtual_align, ANY_ALIGN);
}

// The alignments that divide a byte offset or size.
static align_set dividing(uint64_t bytes)
{
    return bytes == 0 || bytes == UNKNOWN ? ANY_ALIGN : align_range(1, lowest_bit(bytes));
}

// The alignments that are large enough to account for a gap.
static align_set explaining(uint64_t previous_end, uint64_t start)
{
    if (previous_end == UNKNOWN || start / 8 <= bits_to_bytes(previous_end))
        return ANY_ALIGN;
    return ANY_ALIGN & ~(2 * highest_bit(start / 8 - bits_to_bytes(previous_end)) - 1);
}

// Of a part's possible alignments, those under which it may lie where it does.
static align_set permitting(const struct part *part, align_set options)
{
    align_set permitted = options & 1;

    if (!part->width)
        return options & dividing(part->start / 8);
    for (uint64_t align = 2; align <= options; align *= 2)
        if (!bit_field_straddles(part->start, part->width, MIN(part->type_size, UINT32_MAX), align))
            permitted |= options & align;
    return permitted;
}

static bool is_explained(const struct part *part, align_set options)
{
    uint64_t align = highest_bit(options);

    if (!part->width)
        return explaining(part->previous_end, part->start) & options;
    if (part->previous_end == UNKNOWN || part->start <= part->previous_end)
        return true;
    return part->start == align_up(part->previous_end, 8 * align) &&
           (part->resists_packing || bit_field_straddles(part->previous_end, part->width,
                                                         MIN(part->type_size, UINT32_MAX), align));
}

static bool tail_is_hidden(const struct parts *parts)
{
    const struct shape *shape = parts->shape;

    return shape->virtual_base_count || shape->has_opaque_base || shape->record->size == UNKNOWN ||
           shape->may_be_empty;
}

static align_set explaining_tail(const struct parts *parts)
{
    return tail_is_hidden(parts) ? ANY_ALIGN
                                 : explaining(parts->end, 8 * parts->shape->record->size);
}

// What the record's own attribute makes of the alignment of its parts.
static align_set with_stated(const struct record *record, align_set align)
{
    if (!record->stated_align || !align)
        return align;
    if (record->toolchain->compiler != COMPILER_CLANG)
        return record->stated_align;
    return align_larger(align, record->stated_align) | record->stated_align;
}

// A gap that alignment does not explain may come from something that DWARF leaves out and that
// raises the alignment: an unnamed bit-field on Arm, or _Atomic before DWARF 5.
static align_set hidden_causes(const struct record *record, uint64_t previous_end, uint64_t start)
{
    align_set causes = 1;

    if (target_unnamed_bit_fields_align(&record->toolchain->target))
        causes |= align_range(1, 8);
    if (record->toolchain->predates_dwarf_5)
        causes |= explaining(previous_end, start) & dividing(start / 8);
    return causes;
}

// Returns false where the offsets or the size prove packing.
static bool derive_plain(const struct parts *parts, struct shape *shape)
{
    const struct record *record = shape->record;
    align_set align = 1;

    VECTOR_EACH (part, &parts->list) {
        align_set permitted = permitting(part, part->align);

        if (!permitted)
            return false;
        align = align_larger(align, permitted);
        if (!is_explained(part, permitted)) {
            shape->has_unexplained_gap = true;
            align = align_larger(align, hidden_causes(record, part->previous_end, part->start));
        }
    }
    shape->non_virtual_align = align;
    align = align_larger(align, parts->virtual_align);
    if (!(align & dividing(record->size)))
        return false;
    if (!(with_stated(record, align) & explaining_tail(parts))) {
        shape->has_unexplained_gap = true;
        align = align_larger(align, hidden_causes(record, parts->end, 8 * record->size));
    }
    shape->align = with_stated(record, align) & dividing(record->size);
    return shape->align != 0;
}

static align_set packed_options(const struct part *part, uint64_t limit)
{
    if (limit != BY_ATTRIBUTE)
        return align_capped(part->align, limit) | part->is_record;
    // The attribute may be on the record or on single members, and leaves bases alone.
    return part->align | (part->is_record && !part->resists_packing) |
           (!part->is_base && !part->resists_packing);
}

// `is_strict` also asks that every gap be explained.
static align_set try_packing(const struct parts *parts, uint64_t limit, bool is_strict)
{
    align_set align = 1;

    VECTOR_EACH (part, &parts->list) {
        align_set options = packed_options(part, limit);
        bool packs_bits = part->width && limit != BY_ATTRIBUTE;
        align_set feasible = packs_bits ? options : permitting(part, options);

        if (is_strict && !part->width)
            feasible &= explaining(part->previous_end, part->start);
        else if (is_strict && part->start > part->previous_end)
            feasible = !packs_bits && is_explained(part, feasible) ? highest_bit(feasible) : 0;
        if (!feasible)
            return 0;
        align = align_larger(align, feasible);
    }
    return align;
}

static void derive_packed(const struct parts *parts, struct shape *shape)
{
    const struct record *record = shape->record;

    shape->is_packed = true;
    shape->align = shape->non_virtual_align = 0;
    for (int is_strict = 1; is_strict >= 0 && !shape->align; is_strict--) {
        shape->has_unexplained_gap = !is_strict;
        for (uint64_t limit = BY_ATTRIBUTE; limit <= LARGEST_PACK; limit = limit ? 2 * limit : 1) {
            align_set own = try_packing(parts, limit, is_strict);
            align_set inherited =
                limit ? align_capped(parts->virtual_align, limit) : parts->virtual_align;
            align_set whole = own ? with_stated(record, align_larger(own, inherited)) : 0;

            whole &= dividing(record->size) & (is_strict ? explaining_tail(parts) : ANY_ALIGN);
            shape->align |= whole;
            shape->non_virtual_align |= whole ? own : 0;
        }
    }
    if (!shape->align)
        shape->align = shape->non_virtual_align = dividing(record->size);
}

align_set packed_non_virtual_align(struct shapes *shapes, const struct shape *shape, uint64_t limit)
{
    SCOPED(parts_free) struct parts parts;

    list_parts(shapes, shape, &parts);
    return try_packing(&parts, limit, !shape->has_unexplained_gap);
}

// A stated alignment covers the virtual bases too. If one of them accounts for it, the class's own
// may be anything up to it.
static align_set non_virtual_with_stated(const struct parts *parts, const struct shape *shape)
{
    uint64_t stated = shape->record->stated_align;

    if (!stated)
        return shape->non_virtual_align;
    return align_larger(shape->non_virtual_align, highest_bit(parts->virtual_align) >= stated
                                                      ? align_range(1, stated)
                                                      : stated);
}

void derive_alignment(struct shapes *shapes, struct shape *shape)
{
    const struct record *record = shape->record;
    SCOPED(parts_free) struct parts parts;

    list_parts(shapes, shape, &parts);
    if (record->toolchain->language == LANGUAGE_RUST)
        shape->align = record->stated_align ? record->stated_align : dividing(record->size);
    else if (!derive_plain(&parts, shape))
        derive_packed(&parts, shape);
    if (!record->stated_align)
        shape->align =
            target_record_align(&record->toolchain->target, toolchain_abi(record->toolchain),
                                record->size, shape->align);
    shape->non_virtual_align =
        shape->virtual_base_count ? non_virtual_with_stated(&parts, shape) : shape->align;
    shape->align_basis = !is_power_of_two(shape->align)         ? BASIS_UNKNOWN
                         : shape->align == record->stated_align ? BASIS_STATED
                                                                : BASIS_DERIVED;
}
