#include "abi/microsoft/layouts.h"

#include "abi/microsoft/run.h"
#include "base/hash.h"
#include "base/text.h"
#include "layout/extent.h"

enum {
    MAX_STEPS = 2000000,
    MAX_RESULTS = 2000,
    MAX_REQUIRED_ALIGN = 8192,
};

struct results {
    variant_list variants;
    VECTOR(struct ms_placement) placements;
    struct arena *arena;
    bool has_plain_fit; // one that needs no attribute that the debug info could hide
};

static void keep_placement(struct results *results, struct ms_placement placement, size_t size)
{
    VECTOR_EACH (known, &results->placements)
        if (known->vtordisps == placement.vtordisps &&
            known->vbptr_offset == placement.vbptr_offset &&
            memcmp(known->offsets, placement.offsets, size) == 0) {
            known->oddity = MIN(known->oddity, placement.oddity);
            return;
        }
    placement.offsets = arena_copy(results->arena, placement.offsets, size);
    VECTOR_PUSH(&results->placements, placement);
}

// On 32-bit targets the size is not rounded after the virtual bases, unless an attribute asks for
// an alignment. A class of no size still needs an address.
static void finish(struct run *run, struct state state, struct results *results)
{
    const struct shape *shape = run->shape;
    uint64_t required = run->assumed.required_align;
    uint64_t offsets[MAX_DERIVED_BASES] = {0};

    if (required > 1 || shape->record->toolchain->target.pointer_size == 8) {
        state.align = MAX(state.align, required);
        state.size = align_up(state.size, MAX(packed(run, state.align), required));
    }
    if (state.size == 0) {
        state.size = required > 1 ? state.align : 1;
        if (!run->assumed.has_empty_bases || !shape->is_empty)
            state.leads_empty = state.ends_empty = true;
    }
    for (const struct placed_base *base = state.placed; base; base = base->previous)
        offsets[base->index] = base->offset;
    if (state.size != shape->record->size || !adjustors_agree(shape, run->class, offsets))
        return;

    bool hides_attribute =
        required > 1 && !toolchain_records(shape->record->toolchain, RECORDS_ALIGNMENT);
    unsigned oddity = state.oddity + (run->assumed.pack != 0) + hides_attribute +
                      run->assumed.has_empty_bases + run->assumed.has_unnamed_fields;
    results->has_plain_fit |= !hides_attribute;
    keep_variant(&results->variants,
                 (struct ms_variant){state.non_virtual_size, state.align,
                                     required > 1 ? required : 0, state.vbptr_offset,
                                     state.vtordisps, state.leads_empty, state.ends_empty, oddity});
    if (shape->virtual_base_count)
        keep_placement(results,
                       (struct ms_placement){offsets, state.vtordisps, state.vbptr_offset, oddity},
                       shape->virtual_base_count * sizeof *offsets);
    if (results->variants.count + results->placements.count > MAX_RESULTS)
        run->steps_left = 0;
}

static const struct placed_base *add_placed(struct run *run, struct placed_base base)
{
    uint64_t key = hash_mix(hash_mix(hash_pointer(base.previous), base.index), base.offset);
    const struct placed_base *known = map_get(&run->placed_bases, key);

    if (!known)
        map_put(&run->placed_bases, key, known = arena_copy(&run->arena, &base, sizeof base));
    return known;
}

// The four bytes of a vtordisp also keep two objects of no size apart.
static bool place_virtual_base(struct run *run, uint32_t index, const struct ms_variant *variant,
                               struct state *state)
{
    bool would_touch =
        state->previous_ends_empty && variant->leads_empty && !run->assumed.has_empty_bases;

    if (would_touch || state->vtordisps >> index & 1) {
        uint64_t align = MAX(packed(run, VTORDISP_SIZE), run->assumed.required_align);

        state->size = align_up(state->size, align) + VTORDISP_SIZE;
        state->align = MAX(state->align, align);
    }

    uint64_t offset = align_up(state->size, state_take_alignment(run, state, variant));
    if (run->known_offsets && run->known_offsets[index] != UNKNOWN &&
        run->known_offsets[index] != offset)
        return false;
    state->size = offset + variant->non_virtual_size;
    state->required_align = 0; // only the assumed one counts from here on
    state->previous_ends_empty = variant->ends_empty;
    return true;
}

static uint64_t least_size(struct run *run, const struct shape *base)
{
    struct variants variants = variants_of_part(run, base, AS_VIRTUAL_BASE);
    uint64_t least = UNKNOWN;

    ARRAY_EACH (variant, variants.items, variants.count)
        least = MIN(least, variant->non_virtual_size);
    return least;
}

// `room` is what is left of the class once the later bases have the least that they can take.
static void add_virtual_base(struct run *run, uint32_t index, uint64_t room, struct states *states)
{
    struct variants base =
        variants_of_part(run, run->shape->virtual_bases[index].shape, AS_VIRTUAL_BASE);
    struct states next = {0};

    VECTOR_EACH (before, &states->list)
        ARRAY_EACH (variant, base.items, base.count) {
            struct state state = *before;

            if (place_virtual_base(run, index, variant, &state) && state.size <= room) {
                state.placed =
                    add_placed(run, (struct placed_base){state.placed, index,
                                                         state.size - variant->non_virtual_size});
                states_add(run, &next, &state);
            }
        }
    states_advance(run, states, &next);
}

static void add_virtual_bases(struct run *run, const uint32_t *order, struct states *states)
{
    const struct shape *shape = run->shape;
    uint64_t rooms[MAX_DERIVED_BASES];
    uint64_t room = shape->record->size;

    for (uint32_t i = shape->virtual_base_count; i-- > 0;) {
        rooms[i] = room;
        room -= MIN(room, least_size(run, shape->virtual_bases[order[i]].shape));
    }
    for (uint32_t i = 0; i < shape->virtual_base_count && states->list.count; i++)
        add_virtual_base(run, order[i], rooms[i], states);
}

// Those of the non-virtual bases are in the states already.
static void inherit_vtordisps(struct run *run, struct states *states)
{
    const struct shape *shape = run->shape;

    for (uint32_t i = 0; i < shape->record->base_count; i++) {
        const struct shape *base = shape->bases[i].shape;
        struct states next = {0};

        if (!shape->record->bases[i].is_virtual || base->virtual_base_count == 0)
            continue;

        struct variants variants = variants_of_part(run, base, FOR_VTORDISPS);
        VECTOR_EACH (before, &states->list)
            ARRAY_EACH (variant, variants.items, variants.count) {
                struct state state = *before;

                state.vtordisps |= inherited_vtordisps(shape, base, variant->vtordisps);
                state.oddity += variant->oddity;
                states_add(run, &next, &state);
            }
        states_advance(run, states, &next);
    }
}

// By default, a class that declares a constructor or destructor gives a vtordisp to each virtual
// base with a function that it overrides, unless the override is pure or a destructor.
static uint64_t overridden_bases(const struct run *run)
{
    uint64_t set = 0;

    for (uint32_t i = 0; i < run->shape->function_count; i++) {
        const struct method *method = run->shape->functions[i].method;
        const struct introducers *introducers = &run->class->introducers[i];

        ARRAY_EACH (base, introducers->items, introducers->count)
            if (method && !method->is_destructor && !method->is_pure &&
                base->virtual_base != NOT_VIRTUAL)
                set |= UINT64_C(1) << base->virtual_base;
    }
    return set;
}

// #pragma vtordisp(0) adds none, and (2) gives one to exactly the bases that have a vfptr. A
// constructor that is a template is not in the debug info, so the default is tried without one too.
static void choose_vtordisps(struct run *run, struct states *states)
{
    const struct shape *shape = run->shape;
    bool is_expected = shape->record->has_user_constructor;
    // Without a linkage name it is from DWARF, which may not tell a constructor from `= default`.
    bool is_unexpected = !is_expected && shape->record->linkage_name;
    uint64_t overridden = overridden_bases(run);
    uint64_t with_vfptr = 0;
    struct states next = {0};

    for (uint32_t i = 0; i < shape->virtual_base_count; i++)
        with_vfptr |= (uint64_t)has_extendable_vfptr(shape->virtual_bases[i].shape) << i;
    inherit_vtordisps(run, states);
    VECTOR_EACH (before, &states->list) {
        const uint64_t sets[] = {before->vtordisps, before->vtordisps | overridden, with_vfptr};
        const bool is_odd[] = {is_expected, is_unexpected, true};

        for (size_t i = 0; i < ARRAY_LENGTH(sets); i++) {
            struct state state = *before;

            state.vtordisps = sets[i];
            state.oddity += is_odd[i];
            state.required_align = 0;
            states_add(run, &next, &state);
        }
    }
    states_advance(run, states, &next);
}

static void lay_out(struct run *run, struct results *results)
{
    struct states start = {0};

    lay_out_non_virtual_part(run, &start);
    if (run->shape->virtual_base_count)
        choose_vtordisps(run, &start);
    ARRAY_EACH (order, run->class->orders, run->class->order_count) {
        struct states states = {0};

        VECTOR_EACH (state, &start.list)
            states_add(run, &states, state);
        add_virtual_bases(run, order->placed, &states);
        VECTOR_EACH (state, &states.list)
            finish(run, *state, results);
        states_clear(run, &states);
    }
    states_clear(run, &start);
}

// For debug info that records attributes: the largest in the class and its parts.
static uint64_t stated_required_align(struct shapes *shapes, const struct shape *shape)
{
    const struct record *record = shape->record;
    uint64_t align = MAX(record->stated_align, 1);

    for (uint32_t i = 0; i < record->base_count + record->member_count; i++) {
        const struct member *member =
            i < record->base_count ? NULL : &record->members[i - record->base_count];
        const struct shape *part =
            member ? shape_of_type(shapes, type_innermost(member->type)) : shape->bases[i].shape;
        const struct ms_layouts *layouts = part ? ms_likely_layouts(shapes, part) : NULL;

        if (layouts && layouts->variant_count)
            align = MAX(align, layouts->variants[0].required_align);
        if (member && !member->bit_size)
            align = MAX(align, member->stated_align);
    }
    return align;
}

// The attribute changes only how a class treats parts of no size, and whether it counts as one.
static bool may_have_empty_bases(struct shapes *shapes, const struct shape *shape)
{
    for (uint32_t i = 0; i < shape->record->base_count + shape->virtual_base_count; i++) {
        const struct shape *base = i < shape->record->base_count
                                       ? shape->bases[i].shape
                                       : shape->virtual_bases[i - shape->record->base_count].shape;
        const struct ms_layouts *layouts = ms_layouts_of(shapes, base, ALL_LAYOUTS);

        ARRAY_EACH (variant, layouts->variants, layouts->variant_count)
            if (variant->leads_empty)
                return true;
    }
    return shape->is_empty;
}

// A limit above the size of a pointer has no effect. Nor has one that no alignment of the unpacked
// run exceeds: it would give the same layouts again, only as odder ones.
static void try_all_packings(struct run *run, struct results *results)
{
    uint64_t *pack = &run->assumed.pack;

    run->widest = *pack = 0;
    lay_out(run, results);

    uint64_t most = MIN(run->shape->record->toolchain->target.pointer_size, run->widest / 2);
    for (*pack = 1; *pack <= most && run->steps_left; *pack *= 2)
        lay_out(run, results);
}

static void try_all_assumptions(struct run *run, struct results *results)
{
    const struct record *record = run->shape->record;
    struct assumptions *assumed = &run->assumed;
    bool is_stated = toolchain_records(record->toolchain, RECORDS_ALIGNMENT);
    uint64_t least = is_stated ? stated_required_align(run->shapes, run->shape) : 1;
    uint64_t most = is_stated ? least : MIN(MAX(lowest_bit(record->size), 1), MAX_REQUIRED_ALIGN);

    if (run->reach == PLAIN_LAYOUTS) {
        assumed->required_align = least;
        lay_out(run, results);
        return;
    }

    int ways = 1 + may_have_empty_bases(run->shapes, run->shape);
    for (assumed->required_align = least; assumed->required_align <= most;
         assumed->required_align *= 2)
        for (int way = 0; way < ways; way++) {
            assumed->has_empty_bases = way;
            try_all_packings(run, results);
        }
}

static const struct member_facts *list_member_facts(struct run *run)
{
    const struct record *record = run->shape->record;
    struct member_facts *facts =
        ARENA_ARRAY(&run->arena, struct member_facts, record->member_count);

    for (uint32_t i = 0; i < record->member_count; i++) {
        const struct type *element = type_innermost(record->members[i].type);

        facts[i].inner = shape_of_type(run->shapes, element);
        facts[i].size = type_size(run->shapes, record->members[i].type);
        facts[i].aligns = facts[i].inner ? 0 : type_align(run->shapes, element);
    }
    return facts;
}

// Nothing proves that a class has no unnamed bit-field, but one that is laid out just as it would
// be without any is taken to have none.
static struct ms_layouts search(struct run run, struct arena *arena)
{
    struct results results = {.arena = arena};
    struct ms_layouts layouts = {0};

    run.class = ms_class_of(run.shapes, run.shape);
    run.steps_left = MAX_STEPS;
    if (!run.class->order_count || run.shape->virtual_base_count > MAX_DERIVED_BASES ||
        run.shape->record->size == UNKNOWN)
        return layouts;
    run.members = list_member_facts(&run);
    try_all_assumptions(&run, &results);
    run.assumed.has_unnamed_fields = !results.has_plain_fit && run.reach == ALL_LAYOUTS;
    if (run.assumed.has_unnamed_fields)
        try_all_assumptions(&run, &results);
    if (run.steps_left)
        layouts = (struct ms_layouts){ARENA_COPY_VECTOR(arena, &results.variants),
                                      ARENA_COPY_VECTOR(arena, &results.placements),
                                      results.variants.count, results.placements.count};
    VECTOR_FREE(&results.variants);
    VECTOR_FREE(&results.placements);
    run_free(&run);
    return layouts;
}

struct ms_layouts ms_layouts_with(struct shapes *shapes, const struct shape *shape,
                                  const uint64_t *offsets, struct arena *arena)
{
    return search(
        (struct run){
            .shapes = shapes, .shape = shape, .reach = ALL_LAYOUTS, .known_offsets = offsets},
        arena);
}

const struct ms_layouts *ms_layouts_of(struct shapes *shapes, const struct shape *shape,
                                       enum ms_reach reach)
{
    struct ms_class *class = ms_class_of(shapes, shape);
    const struct ms_layouts *known = class->layouts[reach];

    if (known)
        return known;

    struct ms_layouts found =
        search((struct run){.shapes = shapes, .shape = shape, .reach = reach}, &shapes->arena);
    const struct ms_layouts *own = arena_copy(&shapes->arena, &found, sizeof found);
    return atomic_compare_exchange_strong(&class->layouts[reach], &known, own) ? own : known;
}

const struct ms_layouts *ms_likely_layouts(struct shapes *shapes, const struct shape *shape)
{
    const struct ms_layouts *plain = ms_layouts_of(shapes, shape, PLAIN_LAYOUTS);

    return plain->variant_count ? plain : ms_layouts_of(shapes, shape, ALL_LAYOUTS);
}
