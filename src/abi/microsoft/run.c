#include "abi/microsoft/run.h"

#include "base/hash.h"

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
        hash = hash_mix(hash, *word);
    return hash;
}

void states_add(struct run *run, struct states *states, struct state state)
{
    if (run->steps_left == 0 || state.size > run->shape->record->size ||
        (state.oddity && run->reach == PLAIN_LAYOUTS))
        return;
    run->steps_left--;

    uint64_t key = hash_state(&state);
    uintptr_t position = (uintptr_t)map_get(&states->positions, key);
    if (position) {
        struct state *known = &states->list.items[position - 1];

        known->oddity = MIN(known->oddity, state.oddity);
        return;
    }
    VECTOR_PUSH(&states->list, state);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the list moves, so its addresses cannot be kept
    map_put(&states->positions, key, (void *)(uintptr_t)states->list.count);
}

void states_free(struct states *states)
{
    VECTOR_FREE(&states->list);
    map_free(&states->positions);
}

void states_advance(struct states *states, struct states *next)
{
    states_free(states);
    *states = *next;
    *next = (struct states){0};
}

uint64_t state_take_alignment(const struct run *run, struct state *state,
                              const struct ms_variant *part)
{
    state->align = MAX(state->align, packed(run, part->align));
    state->required_align = MAX(state->required_align, part->required_align);
    state->ends_empty = part->ends_empty;
    state->oddity += part->oddity;
    return MAX(packed(run, part->align), part->required_align);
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
