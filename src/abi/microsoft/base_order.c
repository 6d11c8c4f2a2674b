#include "abi/microsoft/base_order.h"

#include "base/hash.h"

enum {
    MAX_ORDERS = 16,
    MAX_STEPS = 100000,
    MAX_BASES = 256,
};

struct order_search {
    struct shapes *shapes;
    const struct shape *shape;
    const struct ms_class *class;
    uint32_t *indexes;   // stated, or taken from the shared base; or 0
    uint32_t next_index; // after the shared base's
    bool knows_declared_order;

    uint32_t *declared, *placed;
    VECTOR(struct base_order) found;
    struct map seen;
    size_t steps;
};

// How far an order has come.
struct progress {
    uint32_t declared, placed;
    uint32_t next_index;
};

static bool has(const uint32_t *items, uint32_t count, uint32_t item)
{
    for (uint32_t i = 0; i < count; i++)
        if (items[i] == item)
            return true;
    return false;
}

// Returns false if that contradicts the base's index.
static bool place(struct order_search *search, const char *name, struct progress *progress)
{
    uint32_t base = (uint32_t)virtual_base_index(search->shape, name);
    uint32_t index = search->indexes[base];

    if (has(search->placed, progress->placed, base))
        return true;
    search->placed[progress->placed++] = base;
    if (index && index < search->next_index)
        return true;
    return progress->next_index++ == index || !index;
}

static void keep_order(struct order_search *search)
{
    struct arena *arena = &search->shapes->arena;
    size_t placed_size = search->shape->virtual_base_count * sizeof(uint32_t);

    if (map_add(&search->seen, hash_span(search->placed, placed_size)))
        VECTOR_PUSH(
            &search->found,
            (struct base_order){arena_copy(arena, search->declared,
                                           search->shape->record->base_count * sizeof(uint32_t)),
                                arena_copy(arena, search->placed, placed_size)});
}

static void extend(struct order_search *search, struct progress progress);

static void declare(struct order_search *search, uint32_t index, struct progress before)
{
    const struct shape *base = search->shape->bases[index].shape;
    const struct ms_class *inner = ms_class_of(search->shapes, base);

    search->declared[before.declared++] = index;
    if (inner->order_count == 0)
        search->steps = MAX_STEPS;
    ARRAY_EACH (order, inner->orders, inner->order_count) {
        struct progress progress = before;
        bool fits = true;

        for (uint32_t i = 0; i < base->virtual_base_count; i++)
            fits =
                fits && place(search, base->virtual_bases[order->placed[i]].type->name, &progress);
        if (search->shape->record->bases[index].is_virtual)
            fits = fits && place(search, search->shape->bases[index].type->name, &progress);
        if (fits)
            extend(search, progress);
    }
}

// Non-virtual bases keep their order among themselves. One without virtual bases of its own changes
// nothing, so it need not be tried in every place.
static void extend(struct order_search *search, struct progress progress)
{
    const struct record *record = search->shape->record;
    bool has_tried_non_virtual = false;

    if (progress.declared == record->base_count)
        keep_order(search);
    for (uint32_t i = 0; i < record->base_count && search->steps < MAX_STEPS; i++) {
        bool is_virtual = record->bases[i].is_virtual;

        if (has(search->declared, progress.declared, i) || (!is_virtual && has_tried_non_virtual))
            continue;
        search->steps++;
        has_tried_non_virtual |= !is_virtual;
        declare(search, i, progress);
        if (search->knows_declared_order ||
            (!is_virtual && search->shape->bases[i].shape->virtual_base_count == 0))
            break;
    }
}

// clang's DWARF has numbers in this field too, but they mean nothing.
static void take_stated_indexes(const struct shape *shape, const struct base *bases, uint32_t count,
                                uint32_t *indexes)
{
    ARRAY_EACH (base, bases, count) {
        int index = base->is_virtual ? virtual_base_index(shape, base->type->name) : NOT_VIRTUAL;

        if (index != NOT_VIRTUAL && shape->record->states_vbptr)
            indexes[index] = (uint32_t)(base->vtable_offset / VBTABLE_ENTRY_SIZE);
    }
}

static void take_shared_indexes(struct order_search *search)
{
    if (search->class->shared_vbptr_base < 0)
        return;

    const struct shape *base = search->shape->bases[search->class->shared_vbptr_base].shape;
    const uint32_t *inherited = ms_class_of(search->shapes, base)->vbtable_indexes;
    for (uint32_t i = 0; i < base->virtual_base_count; i++) {
        uint32_t *index =
            &search->indexes[virtual_base_index(search->shape, base->virtual_bases[i].type->name)];

        *index = *index ? *index : inherited[i];
        if (!*index)
            search->steps = MAX_STEPS;
    }
    search->next_index += base->virtual_base_count;
}

// An index that is not stated is known if all the orders give the same.
static void derive_indexes(struct order_search *search)
{
    uint32_t count = search->shape->virtual_base_count;
    AUTO(free) uint32_t *agreed = xcalloc(count, sizeof *agreed);

    VECTOR_EACH (order, &search->found) {
        uint32_t next = search->next_index;

        ARRAY_EACH (base, order->placed, count) {
            if (search->indexes[*base] && search->indexes[*base] < search->next_index)
                continue;
            agreed[*base] = order == search->found.items || agreed[*base] == next ? next : 0;
            next++;
        }
    }
    for (uint32_t i = 0; i < count; i++)
        search->indexes[i] = search->indexes[i] ? search->indexes[i] : agreed[i];
}

void find_base_orders(struct shapes *shapes, const struct shape *shape, struct ms_class *class)
{
    const struct record *record = shape->record;
    AUTO(free) uint32_t *declared = xcalloc(record->base_count + 1, sizeof *declared);
    AUTO(free) uint32_t *placed = xcalloc(shape->virtual_base_count + 1, sizeof *placed);
    struct order_search search = {
        .shapes = shapes,
        .shape = shape,
        .class = class,
        .indexes = ARENA_ARRAY(&shapes->arena, uint32_t, shape->virtual_base_count),
        .next_index = 1,
        .knows_declared_order = record->toolchain->compiler == COMPILER_CLANG,
        .declared = declared,
        .placed = placed,
    };

    class->vbtable_indexes = search.indexes;
    take_stated_indexes(shape, record->bases, record->base_count, search.indexes);
    take_stated_indexes(shape, record->indirect_bases, record->indirect_base_count, search.indexes);
    if (!class->is_known || record->base_count > MAX_BASES || shape->virtual_base_count > MAX_BASES)
        return;
    take_shared_indexes(&search);
    extend(&search, (struct progress){.next_index = search.next_index});
    if (search.steps < MAX_STEPS && search.found.count <= MAX_ORDERS) {
        derive_indexes(&search);
        class->orders = ARENA_COPY_VECTOR(&shapes->arena, &search.found);
        class->order_count = search.found.count;
    }
    VECTOR_FREE(&search.found);
    map_free(&search.seen);
}
