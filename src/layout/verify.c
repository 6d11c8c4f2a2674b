#include "layout/verify.h"

#include "layout/extent.h"

// The bits that a base or member has to itself, and those that must lie inside the record.
struct claim {
    uint64_t start, solid_end, end;
    uint32_t part; // bases first, then members
    bool is_bit_field;
};

typedef VECTOR(struct claim) claim_list;

static int compare_claims(const void *a, const void *b)
{
    const struct claim *first = a;
    const struct claim *second = b;

    return first->start == second->start ? COMPARE(first->part, second->part)
                                         : COMPARE(first->start, second->start);
}

// A bit-field's width is stated, so if it does not fit, its position is what was misread.
static uint8_t doubt_of_end(const struct claim *claim)
{
    return claim->is_bit_field ? DOUBT_OFFSET : DOUBT_SIZE;
}

// Returns whether there are any. With NULL for `doubts` it only tells that.
static bool find_contradictions(claim_list *claims, uint64_t size, bool may_overlap,
                                uint8_t *doubts)
{
    const struct claim *furthest = NULL; // of those so far
    bool is_found = false;

    VECTOR_EACH (claim, claims) {
        bool passes_end = size != UNKNOWN && claim->end > 8 * size;
        bool is_solid = claim->solid_end > claim->start;
        bool overlaps = !may_overlap && is_solid && furthest && claim->start < furthest->solid_end;

        is_found |= passes_end || overlaps;
        if (doubts && passes_end)
            doubts[claim->part] |= doubt_of_end(claim);
        if (doubts && overlaps && claim->start == furthest->start) {
            doubts[claim->part] |= DOUBT_OFFSET;
            doubts[furthest->part] |= DOUBT_OFFSET;
        } else if (doubts && overlaps) {
            doubts[furthest->part] |= doubt_of_end(furthest);
        }
        if (is_solid && (!furthest || claim->solid_end > furthest->solid_end))
            furthest = claim;
    }
    return is_found;
}

// Most records list their parts in the order of memory.
static void sort_claims(claim_list *claims)
{
    for (size_t i = 1; i < claims->count; i++)
        if (claims->items[i].start < claims->items[i - 1].start) {
            VECTOR_SORT(claims, compare_claims);
            return;
        }
}

static struct claim claim_of_base(const struct shape *base, uint64_t offset, uint32_t part)
{
    uint64_t end = 8 * offset + (base ? base->solid_end : 0);

    return (struct claim){8 * offset, end, end, part, false};
}

// DWARF does not record [[no_unique_address]], so any C++ member of class type may have it.
static struct claim claim_of_member(struct shapes *shapes, struct shape *shape, uint32_t index)
{
    const struct record *record = shape->record;
    const struct member *member = &record->members[index];
    const struct shape *inner = shape_of_type(shapes, type_innermost(member->type));
    uint64_t end = member_end_bit(shapes, member);
    struct claim claim = {member->bit_offset, end, end, record->base_count + index,
                          member->bit_size != 0};

    if (end == UNKNOWN)
        claim.solid_end = claim.end = claim.start;
    else if (inner && record->toolchain->language == LANGUAGE_CXX &&
             type_bare(member->type)->kind == TYPE_RECORD)
        claim.solid_end = claim.start + inner->solid_end;
    shape->holds_doubts |= inner && inner->holds_doubts;
    return claim;
}

static bool parts_may_overlap(const struct record *record)
{
    return record->kind == RECORD_UNION || record->toolchain->language == LANGUAGE_OTHER ||
           !toolchain_records(record->toolchain, RECORDS_ANONYMOUS_UNIONS);
}

void verify_parts(struct shapes *shapes, struct shape *shape)
{
    const struct record *record = shape->record;
    AUTO(free) claim_list claims = {0};

    for (uint32_t i = 0; i < record->base_count; i++) {
        const struct shape *base = shape->bases[i].shape;

        shape->holds_doubts |= base && base->holds_doubts;
        if (!record->bases[i].is_virtual && record->bases[i].offset != UNKNOWN)
            VECTOR_PUSH(&claims, claim_of_base(base, record->bases[i].offset, i));
    }
    for (uint32_t i = 0; i < record->member_count; i++)
        if (record->members[i].bit_offset != UNKNOWN)
            VECTOR_PUSH(&claims, claim_of_member(shapes, shape, i));
    ARRAY_EACH (variant, record->variants, record->variant_count) {
        const struct shape *fields = shape_of_type(shapes, variant->type);

        shape->holds_doubts |= fields && fields->holds_doubts;
    }
    VECTOR_EACH (claim, &claims)
        if (claim->solid_end > claim->start)
            shape->solid_end = MAX(shape->solid_end, claim->solid_end);
    shape->solid_end = MIN(shape->solid_end, 8 * MIN(record->size, MAX_TYPE_SIZE));

    sort_claims(&claims);
    if (!find_contradictions(&claims, record->size, parts_may_overlap(record), NULL))
        return;

    uint8_t *doubts =
        ARENA_ARRAY(&shapes->arena, uint8_t, (size_t)record->base_count + record->member_count);
    shape->holds_doubts =
        find_contradictions(&claims, record->size, parts_may_overlap(record), doubts);
    shape->doubts = doubts;
}

static uint8_t doubt_of_row(const struct shape *owner, const struct row *row)
{
    const struct record *record = owner->record;

    if (!owner->doubts || (row->member && row->member == record->discriminant))
        return 0;
    if (row->member)
        return owner->doubts[record->base_count + (size_t)(row->member - record->members)];
    for (uint32_t i = 0; row->kind == ROW_BASE && i < record->base_count; i++)
        if (owner->bases[i].shape == row->shape && !record->bases[i].is_virtual)
            return owner->doubts[i];
    return 0;
}

static void forget_offsets(struct row *row)
{
    row->offset = row->bit_offset = UNKNOWN;
    row->basis = BASIS_UNKNOWN;
    ARRAY_EACH (inner, row->rows, row->row_count)
        forget_offsets(inner);
}

static void note_contradiction(struct layout *layout, struct arena *arena, const struct row *row)
{
    layout->gaps_are_unknown = true;
    layout_add_unknown(layout, arena,
                       (struct unknown_reason){.kind = UNKNOWN_CONTRADICTION,
                                               .subject = row->name ? row->name : "<unnamed>"});
}

// What a part holds is as doubtful as its size, so such a part is shown closed.
static void apply_doubts(struct layout *layout, struct arena *arena, const struct shape *owner,
                         struct row *rows, size_t count)
{
    ARRAY_EACH (row, rows, count) {
        uint8_t doubt = doubt_of_row(owner, row);

        if (doubt)
            note_contradiction(layout, arena, row);
        if (doubt & DOUBT_SIZE) {
            row->size = UNKNOWN;
            row->shape = NULL;
            row->row_count = 0;
        }
        if (row->shape && row_is_box(row))
            apply_doubts(layout, arena, row->shape, row->rows, row->row_count);
        if (doubt & DOUBT_OFFSET)
            forget_offsets(row);
    }
}

// A virtual base that is some class's primary base lies inside that class, and is not counted.
static bool virtual_bases_fit(const struct layout *layout)
{
    const struct hierarchy *hierarchy = &layout->hierarchy;
    AUTO(free) claim_list claims = {0};

    VECTOR_PUSH(&claims, claim_of_base(layout->shape, 0, 0));
    ARRAY_EACH (base, hierarchy->virtual_bases, hierarchy->virtual_base_count)
        if ((*base)->offset != UNKNOWN && !(*base)->claimed_by)
            VECTOR_PUSH(&claims, claim_of_base((*base)->shape, (*base)->offset, 0));
    sort_claims(&claims);
    return !find_contradictions(&claims, layout->shape->record->size, false, NULL);
}

// They were placed together, so if one is wrong, any may be.
static void forget_virtual_bases(struct layout *layout, struct arena *arena)
{
    ARRAY_EACH (subobject, layout->hierarchy.all, layout->hierarchy.count)
        if ((*subobject)->root->is_virtual) {
            (*subobject)->offset = UNKNOWN;
            (*subobject)->basis = BASIS_UNKNOWN;
        }
    ARRAY_EACH (row, layout->rows, layout->row_count)
        if (row->kind == ROW_VIRTUAL_BASE) {
            note_contradiction(layout, arena, row);
            forget_offsets(row);
        }
}

void verify_layout(struct layout *layout, struct arena *arena)
{
    const struct shape *shape = layout->shape;
    const struct toolchain *toolchain = shape->record->toolchain;

    if (shape->holds_doubts)
        apply_doubts(layout, arena, shape, layout->rows, layout->row_count);
    if (shape->virtual_base_count && !virtual_bases_fit(layout))
        forget_virtual_bases(layout, arena);
    if (toolchain_may_hide_fields(toolchain)) {
        layout->gaps_are_unknown = true;
        layout_add_unknown(layout, arena,
                           (struct unknown_reason){.kind = UNKNOWN_LANGUAGE,
                                                   .subject = toolchain->other_language});
    }
}
