#include "layout/alignment.h"

#include "base/text.h"
#include "base/vector.h"
#include "layout/extent.h"

// A base or member, in bits.
struct placed_field {
    uint64_t start;
    uint64_t previous_end; // of the parts before it, at the most; or UNKNOWN
    uint64_t width;        // of a bit-field
    uint64_t type_size;    // of a bit-field, in bytes
    align_set align;
    bool is_base;
    bool is_record;       // which may be packed itself without showing it
    bool resists_packing; // its declaration asks for this alignment
};

struct placed_fields {
    const struct shape *shape;
    VECTOR(struct placed_field) list;
    uint64_t end; // or UNKNOWN
    align_set virtual_align;
    bool is_partial; // some part's alignment or place is not known
};

static void placed_fields_free(struct placed_fields *fields)
{
    VECTOR_FREE(&fields->list);
}

static void add_field(struct placed_fields *fields, struct placed_field field, uint64_t end)
{
    field.previous_end = fields->shape->record->kind == RECORD_UNION ? 0 : fields->end;
    fields->is_partial |= field.start == UNKNOWN || field.align == ANY_ALIGN;
    if (field.start != UNKNOWN)
        VECTOR_PUSH(&fields->list, field);
    else // like a virtual base, it counts for the whole without having a place
        fields->virtual_align = align_larger(fields->virtual_align, field.align);
    if (fields->end == UNKNOWN && field.start > 0 && fields->shape->record->kind != RECORD_UNION)
        fields->end = 0;
    fields->end = MAX(fields->end, end);
}

// -fpack-struct=N lowers every part to N. Without the N, gcc spares bases and what has an
// attribute.
static align_set under_pack_option(const struct toolchain *toolchain, align_set align, bool is_base,
                                   bool has_attribute)
{
    bool is_gcc = toolchain->compiler != COMPILER_CLANG;

    if (!toolchain->max_field_align || align == ANY_ALIGN || (is_gcc && has_attribute))
        return align;
    return align_capped(align, toolchain->max_field_align) |
           (is_gcc && is_base && toolchain->max_field_align == 1 ? align : 0);
}

static void add_base(struct placed_fields *fields, const struct base *stated,
                     const struct shape *base)
{
    uint64_t size = base ? base->record->size : UNKNOWN;
    struct placed_field field = {
        .start = 8 * stated->offset,
        .align = under_pack_option(fields->shape->record->toolchain,
                                   base ? base->non_virtual_align : ANY_ALIGN, true, false),
        .is_base = true,
        .is_record = true,
    };

    fields->is_partial |= base && base->align_is_partial;
    // An empty part moves on when it meets another of its type, which needs no explaining.
    if (!base || base->may_be_empty)
        fields->end = MAX(fields->end, field.start);
    add_field(fields, field, size == UNKNOWN ? UNKNOWN : field.start + 8 * size);
}

static void add_member(struct shapes *shapes, struct placed_fields *fields,
                       const struct member *member)
{
    const struct toolchain *toolchain = fields->shape->record->toolchain;
    const struct shape *inner = shape_of_type(shapes, type_innermost(member->type));
    uint64_t end = member_end_bit(shapes, member);
    struct placed_field field = {
        .start = member->bit_offset,
        .width = member->bit_size,
        .type_size = type_size(shapes, member->type),
        .align =
            under_pack_option(toolchain, member_align(shapes, member), false, member->stated_align),
        .is_record = inner != NULL,
        // clang also repeats a typedef's alignment on the member, which packing does override.
        .resists_packing =
            member->stated_align && (toolchain->compiler != COMPILER_CLANG ||
                                     !(type_align(shapes, member->type) & member->stated_align)),
    };

    // Under Microsoft's rules a union's bit-fields have no alignment. gcc gives them theirs anyway.
    if (field.width && fields->shape->record->kind == RECORD_UNION &&
        toolchain_has_microsoft_bit_fields(toolchain) && toolchain->compiler != COMPILER_GCC &&
        !member->stated_align)
        field.align = 1;
    if (field.width && end != UNKNOWN && is_power_of_two(field.type_size) &&
        toolchain_has_microsoft_bit_fields(toolchain))
        end = align_up(end, 8 * field.type_size);
    fields->is_partial |= inner && inner->align_is_partial && !inner->record->stated_align;
    if (inner && inner->may_be_empty)
        fields->end = MAX(fields->end, field.start);
    add_field(fields, field, end);
}

static void list_fields(struct shapes *shapes, const struct shape *shape,
                        struct placed_fields *fields)
{
    const struct record *record = shape->record;
    const struct toolchain *toolchain = record->toolchain;
    unsigned pointer_size = toolchain->target.pointer_size;

    *fields = (struct placed_fields){.shape = shape, .virtual_align = 1};
    if (shape->is_dynamic && (!shape->primary || shape->primary_is_virtual)) {
        struct placed_field vfptr = {
            .align = shape->primary
                         ? shape->primary->non_virtual_align
                         : target_scalar_align(&toolchain->target, toolchain_abi(toolchain),
                                               pointer_size, false),
            .is_base = shape->primary != NULL,
        };
        vfptr.align = under_pack_option(toolchain, vfptr.align, vfptr.is_base, false);
        add_field(fields, vfptr, 8 * (uint64_t)pointer_size);
    }
    // The primary base lies first, wherever it is declared.
    for (int is_later = 0; is_later <= 1; is_later++)
        for (uint32_t i = 0; i < record->base_count; i++)
            if (!record->bases[i].is_virtual && (record->bases[i].offset > 0) == is_later)
                add_base(fields, &record->bases[i], shape->bases[i].shape);
    ARRAY_EACH (member, record->members, record->member_count)
        if (!member->is_vfptr)
            add_member(shapes, fields, member);
    ARRAY_EACH (base, shape->virtual_bases, shape->virtual_base_count) {
        align_set align = base->shape ? base->shape->align : ANY_ALIGN;

        fields->is_partial |= !base->shape || base->shape->align_is_partial;
        fields->virtual_align =
            align_larger(fields->virtual_align, under_pack_option(toolchain, align, true, false));
    }
    if (shape->has_opaque_base)
        fields->virtual_align = align_larger(fields->virtual_align, ANY_ALIGN);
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
static align_set permitting(const struct placed_field *field, align_set options)
{
    align_set permitted = options & 1;

    if (!field->width)
        return options & dividing(field->start / 8);
    for (uint64_t align = 2; align <= options; align *= 2)
        if (!bit_field_straddles(field->start, field->width, MIN(field->type_size, UINT32_MAX),
                                 align))
            permitted |= options & align;
    return permitted;
}

static bool is_explained(const struct placed_field *field, align_set options)
{
    uint64_t align = highest_bit(options);

    if (!field->width)
        return explaining(field->previous_end, field->start) & options;
    if (field->previous_end == UNKNOWN || field->start <= field->previous_end)
        return true;
    return field->start == align_up(field->previous_end, 8 * align) &&
           (field->resists_packing ||
            bit_field_straddles(field->previous_end, field->width,
                                MIN(field->type_size, UINT32_MAX), align));
}

static bool tail_is_hidden(const struct placed_fields *fields)
{
    const struct shape *shape = fields->shape;

    return shape->virtual_base_count || shape->has_opaque_base || shape->record->size == UNKNOWN ||
           shape->may_be_empty;
}

static align_set explaining_tail(const struct placed_fields *fields)
{
    return tail_is_hidden(fields) ? ANY_ALIGN
                                  : explaining(fields->end, 8 * fields->shape->record->size);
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

// A gap that alignment does not explain may come from something that the debug info leaves out
// and that raises the alignment: an unnamed bit-field on Arm, or an unrecorded _Atomic or alignas.
static align_set hidden_causes(const struct record *record, uint64_t previous_end, uint64_t start)
{
    align_set causes = 1;

    if (target_unnamed_bit_fields_align(&record->toolchain->target))
        causes |= align_range(1, 8);
    if (!toolchain_records(record->toolchain, RECORDS_ALIGNMENT | RECORDS_ATOMICS) ||
        record->toolchain->max_field_align) // which a #pragma pack can raise again
        causes |= explaining(previous_end, start) & dividing(start / 8);
    return causes;
}

// Returns false where the offsets or the size prove packing.
static bool derive_plain(const struct placed_fields *fields, struct shape *shape)
{
    const struct record *record = shape->record;
    align_set align = 1;

    VECTOR_EACH (field, &fields->list) {
        align_set permitted = permitting(field, field->align);

        if (!permitted)
            return false;
        align = align_larger(align, permitted);
        if (!is_explained(field, permitted)) {
            shape->has_unexplained_gap = true;
            align = align_larger(align, hidden_causes(record, field->previous_end, field->start));
        }
    }
    shape->non_virtual_align = align;
    align = align_larger(align, fields->virtual_align);
    if (!(align & dividing(record->size)))
        return false;
    if (!(with_stated(record, align) & explaining_tail(fields))) {
        shape->has_unexplained_gap = true;
        align = align_larger(align, hidden_causes(record, fields->end, 8 * record->size));
    }
    shape->align = with_stated(record, align) & dividing(record->size);
    return shape->align != 0;
}

static align_set packed_options(const struct placed_field *field, uint64_t limit)
{
    if (limit != BY_ATTRIBUTE)
        return align_capped(field->align, limit) | field->is_record;
    // The attribute may be on the record or on single members, and leaves bases alone.
    return field->align | (field->is_record && !field->resists_packing) |
           (!field->is_base && !field->resists_packing);
}

// `is_strict` also asks that every gap be explained.
static align_set try_packing(const struct placed_fields *fields, uint64_t limit, bool is_strict)
{
    align_set align = 1;

    VECTOR_EACH (field, &fields->list) {
        align_set options = packed_options(field, limit);
        bool packs_bits = field->width && limit != BY_ATTRIBUTE;
        align_set feasible = packs_bits ? options : permitting(field, options);

        if (is_strict && !field->width)
            feasible &= explaining(field->previous_end, field->start);
        else if (is_strict && field->start > field->previous_end)
            feasible = !packs_bits && is_explained(field, feasible) ? highest_bit(feasible) : 0;
        if (!feasible)
            return 0;
        align = align_larger(align, feasible);
    }
    return align;
}

static void derive_packed(const struct placed_fields *fields, struct shape *shape)
{
    const struct record *record = shape->record;

    shape->is_packed = true;
    shape->align = shape->non_virtual_align = 0;
    for (int is_strict = 1; is_strict >= 0 && !shape->align; is_strict--) {
        shape->has_unexplained_gap = !is_strict;
        for (uint64_t limit = BY_ATTRIBUTE; limit <= MAX_PACK; limit = limit ? 2 * limit : 1) {
            align_set own = try_packing(fields, limit, is_strict);
            align_set inherited =
                limit ? align_capped(fields->virtual_align, limit) : fields->virtual_align;
            align_set whole = own ? with_stated(record, align_larger(own, inherited)) : 0;

            whole &= dividing(record->size) & (is_strict ? explaining_tail(fields) : ANY_ALIGN);
            shape->align |= whole;
            shape->non_virtual_align |= whole ? own : 0;
        }
    }
    if (!shape->align)
        shape->align = shape->non_virtual_align = dividing(record->size);
}

align_set packed_non_virtual_align(struct shapes *shapes, const struct shape *shape, uint64_t limit)
{
    SCOPED(placed_fields_free) struct placed_fields fields;

    list_fields(shapes, shape, &fields);
    return try_packing(&fields, limit, !shape->has_unexplained_gap);
}

// A stated alignment covers the virtual bases too. If one of them accounts for it, the class's own
// may be anything up to it.
static align_set non_virtual_with_stated(const struct placed_fields *fields,
                                         const struct shape *shape)
{
    uint64_t stated = shape->record->stated_align;

    if (!stated)
        return shape->non_virtual_align;
    return align_larger(shape->non_virtual_align, highest_bit(fields->virtual_align) >= stated
                                                      ? align_range(1, stated)
                                                      : stated);
}

// Go has no attribute, bit-field or packing that could raise or lower it. Its one exception is the
// empty struct that keeps a 64-bit atomic aligned on a 32-bit machine.
static align_set go_alignment(const struct placed_fields *fields)
{
    const struct record *record = fields->shape->record;
    align_set align = ends_with(record->name, "/atomic.align64") ? 8 : 1;

    VECTOR_EACH (field, &fields->list) {
        if (!permitting(field, field->align))
            return ANY_ALIGN;
        align = align_larger(align, permitting(field, field->align));
    }
    return align & dividing(record->size) ? align : ANY_ALIGN;
}

static void derive_by_language(const struct placed_fields *fields, struct shape *shape)
{
    const struct record *record = shape->record;

    if (record->toolchain->language == LANGUAGE_GO) {
        shape->align = go_alignment(fields);
    } else if (!is_c_family(record->toolchain) || shape->doubts ||
               (record->toolchain->options & OPTION_UNMODELLED)) {
        // In C, clang states the alignment that was asked for, which may not be the one that holds.
        bool is_stated = record->stated_align && (!is_c_family(record->toolchain) ||
                                                  record->toolchain->compiler != COMPILER_CLANG);

        shape->align = is_stated ? record->stated_align : ANY_ALIGN;
        shape->non_virtual_align = ANY_ALIGN;
    } else {
        if (!derive_plain(fields, shape))
            derive_packed(fields, shape);
        if (!record->stated_align)
            shape->align =
                target_record_align(&record->toolchain->target, toolchain_abi(record->toolchain),
                                    record->size, shape->align);
    }
}

void derive_alignment(struct shapes *shapes, struct shape *shape)
{
    const struct record *record = shape->record;
    SCOPED(placed_fields_free) struct placed_fields fields;

    list_fields(shapes, shape, &fields);
    derive_by_language(&fields, shape);
    shape->align_is_partial = fields.is_partial;
    shape->non_virtual_align =
        shape->virtual_base_count ? non_virtual_with_stated(&fields, shape) : shape->align;
    shape->align_basis = !is_power_of_two(shape->align)         ? BASIS_UNKNOWN
                         : shape->align == record->stated_align ? BASIS_STATED
                         : shape->align_is_partial              ? BASIS_UNKNOWN
                                                                : BASIS_DERIVED;
    // Such a format leaves every larger alignment open that divides the size.
    if (record->toolchain->omits_alignment && highest_bit(dividing(record->size)) > shape->align)
        shape->align_basis = BASIS_UNKNOWN;
}
