// The last resort, for restrictions that the table in smallest_order.c cannot express: a
// depth-first search of the orders, which gives up on a beginning as soon as it brings two hot
// spots together, or has wasted too much to beat the best order so far (branch and bound).
#include "advice/search.h"

enum {
    MAX_ITEMS = 32,     // with more, the search would never get back to the first of them
    MAX_STEPS = 150000, // enough for every order of 8 items
};

struct order_search {
    const struct packing *packing;
    uint64_t lower_bound, best_size;
    uint32_t *best;
    uint32_t order[MAX_ITEMS];
    uint32_t waits_for[MAX_ITEMS]; // for each item, a bit for each that must be placed before it
    size_t steps;
};

// Swapping two such items changes nothing, so they need be tried in one order only.
static bool are_twins(const struct item *a, const struct item *b)
{
    return a->bits == b->bits && a->align == b->align && a->unit == b->unit &&
           a->avoids_start == b->avoids_start && !a->is_sequenced && !b->is_sequenced &&
           !a->hot_spots.count && !b->hot_spots.count;
}

static bool is_over(const struct order_search *search)
{
    return search->best_size <= search->lower_bound || search->steps > MAX_STEPS;
}

static void extend(struct order_search *search, size_t count, uint32_t placed,
                   struct frontier frontier, uint64_t bits_left)
{
    const struct packing *packing = search->packing;
    struct frontier ideal = {.bit = frontier.bit - frontier.spare_bits + bits_left};
    uint64_t size = packing_size(packing, count == packing->items.count ? frontier : ideal);

    search->steps++;
    if (size >= search->best_size)
        return;
    if (count == packing->items.count) {
        search->best_size = size;
        packing_copy_order(packing, search->best, search->order);
        return;
    }
    for (uint32_t i = 0; i < packing->items.count && !is_over(search); i++) {
        const struct item *item = &packing->items.items[i];
        struct frontier next = frontier;

        if ((placed >> i & 1) || (search->waits_for[i] & ~placed))
            continue;
        search->order[count] = i;
        packing_place(packing, item, &next);
        if (!item->hot_spots.count || packing_keeps_distances(packing, search->order, count + 1))
            extend(search, count + 1, placed | 1U << i, next, bits_left - item->bits);
    }
}

bool try_every_order(const struct packing *packing, uint64_t lower_bound, uint32_t *order)
{
    struct order_search search = {.packing = packing,
                                  .lower_bound = lower_bound,
                                  .best_size = packing_size_of_order(packing, order),
                                  .best = order};
    const struct item *items = packing->items.items;
    uint64_t bits = 0;

    if (packing->items.count > MAX_ITEMS || is_over(&search))
        return search.best_size <= lower_bound;
    for (uint32_t i = 0; i < packing->items.count; i++) {
        bits += items[i].bits;
        for (uint32_t earlier = 0; earlier < i; earlier++)
            if (packing_must_precede(packing, earlier, i) || are_twins(&items[earlier], &items[i]))
                search.waits_for[i] |= 1U << earlier;
    }
    extend(&search, 0, 0, packing_start(packing), bits);
    return search.best_size <= lower_bound || search.steps <= MAX_STEPS;
}
