// The non-virtual part of a class, checked against its stated offsets.
//
// Bases that have a vfptr come first, then the other bases, then the members. The class's own
// hidden pointers are put in afterwards: the vbptr behind the base that was declared last, and the
// vfptr at the start. Each shifts what follows by a multiple of the whole part's alignment:
//
//   struct D : B, virtual V { virtual void f(); int i; double d; };       on x86, B has one int
//
//   before   B i d d
//   after    vfptr . B vbptr . i d d
#include "abi/microsoft/run.h"

enum {
    MAX_BIT_FIELD_ALIGN = 8,
    MAX_NATURAL_ALIGN = 16,
    MAX_HIDDEN_TAIL = 256,
};

struct part_run {
    struct run *run;
    const struct record *record;
    uint64_t shift_align; // assumed at the start, and checked at the end
    uint64_t vfptr_shift;
    uint64_t pointer_size;
    bool has_pointer; // a vfptr or a vbptr of its own
    int last_base;    // the non-virtual base that is declared last, or -1
    struct states states;
};

static bool has_own_pointer(const struct run *run)
{
    return run->class->has_own_vbptr || shape_has_own_vfptr(run->shape);
}

// Alignment only grows, so a state that has more than was assumed is at a dead end. What attributes
// require matters only where it is more than the alignment, and forgetting it lets states merge.
static void add_state(const struct part_run *part, struct states *states, struct state *state)
{
    if (state->required_align <= state->align)
        state->required_align = 0;
    if (!part->has_pointer || MAX(state->align, state->required_align) <= part->shift_align)
        states_add(part->run, states, state);
}

// A base's offset less the vfptr's shift is either what the rules give, or that plus the vbptr's.
static bool note_shift(const struct part_run *part, struct state *state, uint64_t offset,
                       uint64_t stated)
{
    if (stated < offset + part->vfptr_shift)
        return false;

    uint64_t shift = stated - offset - part->vfptr_shift;
    if (!part->run->class->has_own_vbptr)
        return shift == 0;
    if (shift == 0) {
        state->after_unshifted = MAX(state->after_unshifted, offset + 1);
        return true;
    }
    state->first_shifted = state->shift ? MIN(state->first_shifted, offset) : offset;
    if (state->shift && state->shift != shift)
        return false;
    state->shift = shift;
    return true;
}

static bool place_base(const struct part_run *part, uint32_t index, bool is_first,
                       const struct ms_variant *variant, struct state *state)
{
    struct run *run = part->run;
    const struct shape *base = run->shape->bases[index].shape;
    uint64_t stated = part->record->bases[index].offset;
    uint64_t align = state_take_alignment(run, state, variant);
    uint64_t offset = 0;

    if (is_first)
        state->leads_empty = variant->leads_empty;
    if (state->previous_ends_empty && variant->leads_empty && !run->assumed.has_empty_bases)
        state->size++;
    if (!run->assumed.has_empty_bases || !base->is_empty || variant->non_virtual_size)
        offset = state->size = align_up(state->size, align);
    state->size += variant->non_virtual_size;
    state->previous_ends_empty = variant->ends_empty;
    state->vtordisps |= inherited_vtordisps(run->shape, base, variant->vtordisps);
    if ((int)index == run->class->shared_vbptr_base)
        state->vbptr_offset = stated + variant->vbptr_offset;
    else if ((int)index == part->last_base && run->class->has_own_vbptr)
        state->vbptr_offset = offset + variant->non_virtual_size;
    return note_shift(part, state, offset, stated);
}

static void add_base(struct part_run *part, uint32_t index, bool is_first)
{
    struct run *run = part->run;
    struct variants base = variants_of_part(run, run->shape->bases[index].shape, AS_BASE);
    struct states next = {0};

    VECTOR_EACH (before, &part->states.list)
        ARRAY_EACH (variant, base.items, base.count) {
            struct state state = *before;

            if (variant->required_align <= part->shift_align &&
                place_base(part, index, is_first, variant, &state))
                add_state(part, &next, &state);
        }
    states_advance(part->run, &part->states, &next);
}

static void add_bases(struct part_run *part)
{
    const struct shape *shape = part->run->shape;
    bool is_first = true;

    for (int has_vfptr = 1; has_vfptr >= 0; has_vfptr--)
        for (uint32_t i = 0; i < part->record->base_count; i++)
            if (!part->record->bases[i].is_virtual &&
                has_extendable_vfptr(shape->bases[i].shape) == has_vfptr) {
                add_base(part, i, is_first);
                is_first = false;
            }
}

// From here on, `shift` is all that the hidden pointers add to a member's offset.
static bool place_vbptr(const struct part_run *part, struct state *state)
{
    uint64_t shift = 0;

    if (part->run->class->has_own_vbptr) {
        uint64_t site = state->vbptr_offset;
        uint64_t offset = align_up(site, packed(part->run, part->pointer_size));

        shift = align_up(offset + part->pointer_size - site, part->shift_align);
        if (state->after_unshifted > site ||
            (state->shift && (state->shift != shift || state->first_shifted < site)))
            return false;
        state->vbptr_offset = offset + part->vfptr_shift;
    }
    state->shift = shift + part->vfptr_shift;
    state->first_shifted = state->after_unshifted = 0;
    state->previous_ends_empty = false;
    return !part->record->states_vbptr || state->vbptr_offset == part->record->vbptr_offset;
}

// A bit-field that starts inside what is laid out so far shares the last one's storage unit.
static bool place_member(const struct part_run *part, const struct member *member, uint64_t size,
                         uint64_t align, struct state *state)
{
    uint64_t offset = member->bit_offset / 8;

    if (offset < state->shift)
        return false;
    offset -= state->shift;
    if (member->bit_size && offset < state->size && part->record->kind != RECORD_UNION)
        return true;
    if (member->bit_size)
        offset &= ~(align - 1);

    bool fits = offset == align_up(offset, align) &&
                (offset < state->size + align || part->run->assumed.has_unnamed_fields);
    state->size = MAX(state->size, offset + size);
    return fits;
}

// Any member can have an attribute of its own. Those below its natural alignment count only where
// the class is packed.
static void add_member_as(struct part_run *part, const struct member *member, uint64_t size,
                          const struct ms_variant *variant, bool is_record, struct states *next)
{
    struct run *run = part->run;
    uint64_t most = MIN(run->assumed.required_align, part->shift_align);
    bool counts_align = !member->bit_size || part->record->kind != RECORD_UNION;
    uint64_t least = MAX(variant->required_align, 1);
    uint64_t without_effect = counts_align ? packed(run, variant->align) : 0;

    // What is asked for divides the hidden pointers' shift, and so must divide the stated offset.
    if (!member->bit_size && member->bit_offset >= 8)
        most = MIN(most, lowest_bit(member->bit_offset / 8));
    for (uint64_t asked = least; asked <= most; asked = 2 * MAX(asked, without_effect))
        VECTOR_EACH (before, &part->states.list) {
            struct state state = *before;
            uint64_t align = MAX(state_take_alignment(run, &state, variant), asked);

            state.align = counts_align ? MAX(state.align, align) : before->align;
            state.required_align = MAX(state.required_align, asked > 1 ? asked : 0);
            state.ends_empty = is_record ? state.ends_empty : before->ends_empty;
            if (place_member(part, member, size, align, &state))
                add_state(part, next, &state);
        }
}

// The size of a rebuilt anonymous union is itself a guess, so a run that allows for unknown fields
// counts only its data.
static void add_member(struct part_run *part, const struct member *member)
{
    const struct member_facts *facts = &part->run->members[member - part->record->members];
    const struct shape *inner = facts->inner;
    uint64_t size = facts->size;
    struct states next = {0};

    if (inner && !member->name && part->run->assumed.has_unnamed_fields)
        size = inner->data_end;
    if (size == UNKNOWN || member->bit_offset == UNKNOWN) {
        part->run->steps_left = 0;
    } else if (inner) {
        struct variants variants = variants_of_part(part->run, inner, AS_MEMBER);

        ARRAY_EACH (variant, variants.items, variants.count)
            add_member_as(part, member, size, variant, true, &next);
    } else {
        for (align_set aligns = facts->aligns; aligns; aligns &= aligns - 1)
            add_member_as(part, member, size, &(struct ms_variant){.align = lowest_bit(aligns)},
                          false, &next);
    }
    states_advance(part->run, &part->states, &next);
}

static void finish(const struct part_run *part, struct state state, struct states *result)
{
    struct run *run = part->run;
    uint64_t most = MAX(state.align, state.required_align);

    if (part->has_pointer && most != part->shift_align)
        return;
    if (part->has_pointer)
        state.align = MAX(state.align, packed(run, part->pointer_size));

    uint64_t rounding = packed(run, state.align);
    uint64_t size = align_up(state.size + state.shift, rounding);
    uint64_t limit = run->assumed.has_unnamed_fields ? size + MAX_HIDDEN_TAIL : size;
    for (state.shift = 0; size <= MIN(limit, part->record->size); size += rounding) {
        state.size = state.non_virtual_size = size;
        states_add(run, result, &state);
    }
}

static void lay_out_with(struct run *run, uint64_t shift_align, struct states *result)
{
    const struct record *record = run->shape->record;
    struct part_run part = {.run = run,
                            .record = record,
                            .shift_align = shift_align,
                            .pointer_size = record->toolchain->target.pointer_size,
                            .has_pointer = has_own_pointer(run),
                            .last_base = -1};
    uint64_t most_hidden = run->assumed.has_unnamed_fields ? packed(run, MAX_BIT_FIELD_ALIGN) : 1;
    struct states next = {0};

    if (shape_has_own_vfptr(run->shape))
        part.vfptr_shift = align_up(part.pointer_size, shift_align);
    for (uint32_t i = 0; i < record->base_count; i++)
        part.last_base = record->bases[i].is_virtual ? part.last_base : (int)i;
    for (uint64_t align = 1; align <= most_hidden; align *= 2)
        states_add(run, &part.states, &(struct state){.align = align, .oddity = align > 1});
    add_bases(&part);
    VECTOR_EACH (state, &part.states.list)
        if (place_vbptr(&part, state))
            states_add(run, &next, state);
    states_advance(run, &part.states, &next);
    ARRAY_EACH (member, record->members, record->member_count)
        if (!member->is_vfptr && part.states.list.count)
            add_member(&part, member);
    VECTOR_EACH (state, &part.states.list)
        finish(&part, *state, result);
    states_clear(run, &part.states);
}

static align_set aligns_of_part(struct run *run, const struct shape *part, enum part_use use)
{
    struct variants variants = variants_of_part(run, part, use);
    align_set aligns = 0;

    ARRAY_EACH (variant, variants.items, variants.count)
        aligns |= variant->align;
    return aligns;
}

// The most that the bases and members could align to, if no attribute asked for more.
static uint64_t largest_part_align(struct run *run)
{
    const struct record *record = run->shape->record;
    align_set all = run->assumed.has_unnamed_fields ? MAX_BIT_FIELD_ALIGN : 1;

    for (uint32_t i = 0; i < record->base_count; i++)
        if (!record->bases[i].is_virtual)
            all |= aligns_of_part(run, run->shape->bases[i].shape, AS_BASE);
    for (uint32_t i = 0; i < record->member_count; i++) {
        const struct member_facts *facts = &run->members[i];

        if (!record->members[i].is_vfptr)
            all |= facts->inner ? aligns_of_part(run, facts->inner, AS_MEMBER) : facts->aligns;
    }
    return packed(run, highest_bit(all));
}

// The least that the scalar members align to. A run that assumes less would end at one of them.
static uint64_t least_part_align(struct run *run)
{
    const struct record *record = run->shape->record;
    uint64_t least = 1;

    for (uint32_t i = 0; i < record->member_count; i++)
        if (!record->members[i].is_vfptr && !record->members[i].bit_size)
            least = MAX(least, lowest_bit(run->members[i].aligns));
    return packed(run, least);
}

void lay_out_non_virtual_part(struct run *run, struct states *result)
{
    if (!has_own_pointer(run)) {
        lay_out_with(run, run->assumed.required_align, result);
        return;
    }

    uint64_t largest = largest_part_align(run);
    uint64_t natural = MIN(largest, (uint64_t)MAX_NATURAL_ALIGN);
    uint64_t most = MIN(MAX(highest_bit(run->shape->record->size), 1),
                        MAX(run->assumed.required_align, natural));
    // Packing can move the pointer, even if no run gets as far as placing it.
    run->widest = MAX(run->widest, run->shape->record->toolchain->target.pointer_size);
    for (uint64_t align = least_part_align(run); align <= most; align *= 2)
        lay_out_with(run, align, result);
}
