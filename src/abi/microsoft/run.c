#include "abi/microsoft/run.h"

#include "base/hash.h"

enum {
    UNINDEXED_STATES = 8,
};

void run_free(struct run *run)
{
    VECTOR_EACH (list, &run->spare_lists)
        VECTOR_FREE(list);
    VECTOR_FREE(&run->spare_lists);
    map_free(&run->placed_bases);
    map_free(&run->variants);
    arena_free(&run->arena);
}

static uint64_t hash_state(const struct state *state)
{
    uint64_t flags = state->leads_empty | state->ends_empty << 1 | state->previous_ends_empty << 2;
    const uint64_t words[] = {state->size,
                              state->non_virtual_size,
                              state->align << 3 | flags,
                              state->required_align,
                              state->vbptr_offset,
                              state->vtordisps,
                              state->shift,
                              state->first_shifted,
                              state->after_unshifted,
                              (uintptr_t)state->placed};
    uint64_t hash = 0;

    ARRAY_EACH (word, words, ARRAY_LENGTH(words))
        hash = hash_step(hash, *word);
    return hash_mix(hash, 0);
}

static bool states_are_equal(const struct state *a, const struct state *b)
{
    return a->align == b->align && a->required_align == b->required_align && a->size == b->size &&
           a->non_virtual_size == b->non_virtual_size && a->vbptr_offset == b->vbptr_offset &&
           a->vtordisps == b->vtordisps && a->leads_empty == b->leads_empty &&
           a->ends_empty == b->ends_empty && a->previous_ends_empty == b->previous_ends_empty &&
           a->shift == b->shift && a->first_shifted == b->first_shifted &&
           a->after_unshifted == b->after_unshifted && a->placed == b->placed;
}

// Most sets have a few states, among which comparing costs less than hashing.
static struct state *find_state(struct states *states, const struct state *state)
{
    ARRAY_EACH (known, states->list.items, MIN(states->list.count, (size_t)UNINDEXED_STATES))
        if (states_are_equal(known, state))
            return known;
    if (states->list.count <= UNINDEXED_STATES)
        return NULL;

    uintptr_t position = (uintptr_t)map_get(&states->positions, hash_state(state));
    return position ? &states->list.items[position - 1] : NULL;
}

void states_add(struct run *run, struct states *states, const struct state *state)
{
    if (run->steps_left == 0 || state->size > run->shape->record->size ||
        (state->oddity && run->reach == PLAIN_LAYOUTS))
        return;
    run->steps_left--;

    struct state *known = find_state(states, state);
    if (known) {
        known->oddity = MIN(known->oddity, state->oddity);
        return;
    }
    if (!states->list.capacity && run->spare_lists.count)
        states->list = run->spare_lists.items[--run->spare_lists.count];
    VECTOR_PUSH(&states->list, *state);
    if (states->list.count > UNINDEXED_STATES)
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the list moves, so its addresses cannot be
        // kept
        map_put(&states->positions, hash_state(state), (void *)(uintptr_t)states->list.count);
}

void states_clear(struct run *run, struct states *states)
{
    states->list.count = 0;
    if (states->list.items)
        VECTOR_PUSH(&run->spare_lists, states->list);
    if (states->positions.slots)
        map_free(&states->positions);
    *states = (struct states){0};
}

void states_advance(struct run *run, struct states *states, struct states *next)
{
    states_clear(run, states);
    *states = *next;
    *next = (struct states){0};
}

static struct ms_variant as_used(struct ms_variant variant, enum part_use use)
{
    if (use == FOR_VTORDISPS)
        return (struct ms_variant){.vtordisps = variant.vtordisps, .oddity = variant.oddity};
    if (use != AS_BASE)
        variant.vtordisps = variant.vbptr_offset = 0;
    if (use == AS_MEMBER)
        variant.non_virtual_size = variant.leads_empty = 0;
    return variant;
}

void keep_variant(variant_list *list, struct ms_variant variant)
{
    VECTOR_EACH (known, list)
        if (known->non_virtual_size == variant.non_virtual_size && known->align == variant.align &&
            known->required_align == variant.required_align &&
            known->vbptr_offset == variant.vbptr_offset && known->vtordisps == variant.vtordisps &&
            known->leads_empty == variant.leads_empty && known->ends_empty == variant.ends_empty) {
            known->oddity = MIN(known->oddity, variant.oddity);
            return;
        }
    VECTOR_PUSH(list, variant);
}

struct variants variants_of_part(struct run *run, const struct shape *part, enum part_use use)
{
    uint64_t key = hash_mix(hash_mix(hash_pointer(part), use), run->assumed.required_align);
    const struct variants *known = map_get(&run->variants, key);
    AUTO(free) variant_list list = {0};

    if (known)
        return *known;

    const struct ms_layouts *layouts = ms_layouts_of(run->shapes, part, run->reach);
    ARRAY_EACH (variant, layouts->variants, layouts->variant_count)
        if (variant->required_align <= run->assumed.required_align)
            keep_variant(&list, as_used(*variant, use));

    struct variants variants = {ARENA_COPY_VECTOR(&run->arena, &list), list.count};
    map_put(&run->variants, key, arena_copy(&run->arena, &variants, sizeof variants));
    return variants;
}

uint64_t inherited_vtordisps(const struct shape *shape, const struct shape *base, uint64_t set)
{
    uint64_t inherited = 0;

    for (uint32_t i = 0; set && i < base->virtual_base_count; i++)
        if (set >> i & 1)
            inherited |= UINT64_C(1)
                         << virtual_base_index(shape, base->virtual_bases[i].type->name);
    return inherited;
}
