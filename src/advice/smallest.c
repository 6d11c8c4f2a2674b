// Most types reach the bound with a greedy order. The rest are searched exactly, over how many
// items of each kind have been placed, if there are few enough such states.
#include "advice/packing.h"

#include <string.h>

enum {
    MAX_STATES = 1 << 18,
};

// Items that are interchangeable.
struct kind {
    struct item item;
    VECTOR(uint32_t) indices;
    size_t placed;
    size_t stride; // of its count in a state's number
};

typedef VECTOR(struct kind) kind_list;

static void kinds_free(kind_list *kinds)
{
    VECTOR_EACH (kind, kinds)
        VECTOR_FREE(&kind->indices);
    VECTOR_FREE(kinds);
}

// Whole multiples of the largest alignment shift what follows without changing any gap.
static void sort_into_kinds(const struct puzzle *puzzle, kind_list *kinds)
{
    uint64_t period = 8;

    VECTOR_EACH (item, &puzzle->items)
        period = MAX(period, 8 * item->align);
    for (uint32_t i = 0; i < puzzle->items.count; i++) {
        struct item item = puzzle->items.items[i];
        size_t found = 0;

        if (!item.unit && item.bits > period)
            item.bits = (item.bits - 1) % period + 1;
        for (; found < kinds->count; found++) {
            const struct item *other = &kinds->items[found].item;

            if (other->bits == item.bits && other->align == item.align &&
                other->unit == item.unit && other->avoids_start == item.avoids_start)
                break;
        }
        if (found == kinds->count)
            VECTOR_PUSH(kinds, (struct kind){.item = item});
        VECTOR_PUSH(&kinds->items[found].indices, i);
    }
}

// Least gap first; then whole members before bit-fields, larger alignment, and larger size.
static bool fits_better(const struct item *a, const struct item *b, uint64_t position)
{
    if (item_place(a, position) != item_place(b, position))
        return item_place(a, position) < item_place(b, position);
    if (!a->unit != !b->unit)
        return !a->unit;
    return a->align != b->align ? a->align > b->align : a->bits > b->bits;
}

static void place_greedily(const struct puzzle *puzzle, kind_list *kinds, uint32_t *order)
{
    uint64_t position = puzzle->start;

    for (size_t i = 0; i < puzzle->items.count; i++) {
        struct kind *best = NULL;

        VECTOR_EACH (kind, kinds)
            if (kind->placed < kind->indices.count &&
                (!best || fits_better(&kind->item, &best->item, position)))
                best = kind;
        if (!best)
            return;
        order[i] = best->indices.items[best->placed++];
        position = item_end(&best->item, position);
    }
}

static size_t count_in_state(const struct kind *kind, size_t state)
{
    return state / kind->stride % (kind->indices.count + 1);
}

static bool place_exactly(const struct puzzle *puzzle, kind_list *kinds, uint32_t *order)
{
    size_t states = 1;

    VECTOR_EACH (kind, kinds) {
        kind->stride = states;
        states *= kind->indices.count + 1;
        if (states > MAX_STATES)
            return false;
    }

    AUTO(free) uint64_t *ends = xcalloc(states, sizeof *ends);
    AUTO(free) uint8_t *last_kinds = xcalloc(states, 1);
    ends[0] = puzzle->start;
    for (size_t state = 1; state < states; state++) {
        ends[state] = UINT64_MAX;
        VECTOR_EACH (kind, kinds) {
            uint64_t end = count_in_state(kind, state)
                               ? item_end(&kind->item, ends[state - kind->stride])
                               : UINT64_MAX;

            if (end < ends[state]) {
                ends[state] = end;
                last_kinds[state] = (uint8_t)(kind - kinds->items);
            }
        }
    }
    for (size_t state = states - 1, position = puzzle->items.count; state > 0;) {
        const struct kind *kind = &kinds->items[last_kinds[state]];

        order[--position] = kind->indices.items[count_in_state(kind, state) - 1];
        state -= kind->stride;
    }
    return true;
}

bool find_smallest_order(const struct puzzle *puzzle, uint32_t *order)
{
    SCOPED(kinds_free) kind_list kinds = {0};

    sort_into_kinds(puzzle, &kinds);
    place_greedily(puzzle, &kinds, order);
    return puzzle_size_of_order(puzzle, order) == puzzle_bound(puzzle) ||
           place_exactly(puzzle, &kinds, order);
}
