#include "abi/microsoft/run.h"

#include "base/hash.h"

void states_add(struct run *run, struct states *states, struct state state)
{
    if (run->steps_left == 0 || state.size > run->shape->record->size)
        return;
    run->steps_left--;

    uint64_t key = hash_span(&state, offsetof(struct state, oddity));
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

uint64_t inherited_vtordisps(const struct shape *shape, const struct shape *base, uint64_t set)
{
    uint64_t inherited = 0;

    for (uint32_t i = 0; set && i < base->virtual_base_count; i++)
        if (set >> i & 1)
            inherited |= UINT64_C(1)
                         << virtual_base_index(shape, base->virtual_bases[i].type->name);
    return inherited;
}
