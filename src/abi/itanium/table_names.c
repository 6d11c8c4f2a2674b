#include "abi/itanium/table_names.h"

#include "base/hash.h"

struct naming_state {
    VECTOR(const char *) path;
    const struct subobject *next; // the class that the path grows by; NULL once it is complete
};

static const struct subobject *non_virtual_primary(const struct hierarchy *hierarchy,
                                                   const struct subobject *class)
{
    const struct subobject *primary = subobject_primary(hierarchy, class);

    return primary && !primary->is_virtual ? primary : NULL;
}

static const struct subobject *vfptr_introducer(const struct hierarchy *hierarchy,
                                                const struct subobject *class)
{
    while (non_virtual_primary(hierarchy, class))
        class = non_virtual_primary(hierarchy, class);
    return class;
}

static bool has_other_table(const struct vtables *vtables, const struct vftable *table,
                            const struct subobject *class)
{
    ARRAY_EACH (other, vtables->tables, vtables->count)
        if (other != table && subobject_contains(class, other->owner))
            return true;
    return false;
}

// The outermost base that has this table alone.
static const struct subobject *sole_user(const struct hierarchy *hierarchy,
                                         const struct vtables *vtables, const struct vftable *table)
{
    const struct subobject *class = table->owner;

    while (non_virtual_primary(hierarchy, class) && has_other_table(vtables, table, class))
        class = non_virtual_primary(hierarchy, class);
    return class;
}

static uint64_t hash_path(const struct naming_state *state)
{
    return hash_span(state->path.items, state->path.count * sizeof *state->path.items);
}

// Notes a key as seen, and the second time as repeated.
static void tally(struct map *seen, struct map *repeated, uint64_t key)
{
    if (!map_add(seen, key))
        map_add(repeated, key);
}

static bool extend_repeated_paths(struct naming_state *states, size_t count)
{
    SCOPED(map_free) struct map seen = {0};
    SCOPED(map_free) struct map repeated = {0};
    bool grew = false;

    ARRAY_EACH (state, states, count)
        tally(&seen, &repeated, hash_path(state));
    ARRAY_EACH (state, states, count) {
        if (!state->next || !map_has(&repeated, hash_path(state)))
            continue;
        VECTOR_PUSH(&state->path, state->next->name);
        state->next = state->next->parent;
        grew = true;
    }
    return grew;
}

void name_tables(const struct hierarchy *hierarchy, struct vtables *vtables, struct arena *arena)
{
    AUTO(free) struct naming_state *states = xcalloc(vtables->count, sizeof *states);
    SCOPED(map_free) struct map seen = {0};
    SCOPED(map_free) struct map repeated = {0};

    if (vtables->count < 2)
        return;
    ARRAY_EACH (table, vtables->tables, vtables->count)
        tally(&seen, &repeated, (uintptr_t)vfptr_introducer(hierarchy, table->owner)->name);
    for (size_t i = 0; i < vtables->count; i++) {
        const struct subobject *class = vfptr_introducer(hierarchy, vtables->tables[i].owner);

        if (!map_has(&repeated, (uintptr_t) class->name))
            class = sole_user(hierarchy, vtables, &vtables->tables[i]);
        VECTOR_PUSH(&states[i].path, class->name);
        states[i].next = class->parent;
    }
    while (extend_repeated_paths(states, vtables->count)) {
    }
    for (size_t i = 0; i < vtables->count; i++) {
        vtables->tables[i].path = ARENA_COPY_VECTOR(arena, &states[i].path);
        vtables->tables[i].path_length = states[i].path.count;
        VECTOR_FREE(&states[i].path);
    }
}
