// Of all the orders of one size, the one that is the smallest change to review.
//
//   a b c d e f   ->   a e b c d f      five items change position, but only `e` moves
//
// Each set of one, two, three... items is tried as the ones that move, with the best way to merge
// them back among the rest. That is exact, until the sets grow too many. So where two moves are not
// enough, an answer to fall back on comes from improving the present order move by move
// (hill_climb.c), and taking back any move that turns out to be needless. That works at any size,
// but may miss a better way.
#include "advice/search.h"

enum {
    FEW_MOVERS = 2,
    MAX_MOVERS = 10,
    MAX_SET_WORK = 400000,
    MAX_UNDO_WORK = 20000000,
    // An order with this many moves is a rewrite, however many of them could be taken back.
    COUNTLESS_MOVES = 200,
    MAX_UNDO_WORK_FOR_COUNTLESS_MOVES = 1000000,
};

// A merge is a table like that of smallest_order.c. A cell's number holds how many of the stayers
// have been placed, and below that a bit for each mover that has.
struct merge_cell {
    struct frontier end; // at bit UINT64_MAX where the restrictions rule the cell out
    uint32_t last;       // the item that is placed last
    uint32_t previous;   // cell
};

struct set_search {
    const struct packing *packing;
    uint64_t goal;
    uint32_t movers[MAX_MOVERS];
    size_t mover_count;
    VECTOR(uint32_t) stayers;
    VECTOR(struct merge_cell) cells;
    uint32_t *merged;     // the order of the last merge
    uint32_t *best;       // of those that reach the goal
    uint64_t best_travel; // UINT64_MAX until one has
};

static bool is_mover(const struct set_search *search, uint32_t index)
{
    for (size_t i = 0; i < search->mover_count; i++)
        if (search->movers[i] == index)
            return true;
    return false;
}

// Whether `index` may follow the items of `cell`. It is enough to ask of the movers, and of the
// stayers that come before `index` now, whether any that is still missing must precede it.
static bool may_follow(const struct set_search *search, size_t cell, uint32_t index)
{
    for (size_t i = 0; i < search->mover_count; i++)
        if (!(cell >> i & 1) && packing_must_precede(search->packing, search->movers[i], index))
            return false;
    for (size_t i = cell >> search->mover_count;
         i < search->stayers.count && search->stayers.items[i] < index; i++) {
        if (packing_must_precede(search->packing, search->stayers.items[i], index))
            return false;
        // A later stayer cannot be in an earlier section than this one is.
        if (!search->packing->items.items[index].is_sequenced)
            break;
    }
    return true;
}

static struct merge_cell best_way_to(const struct set_search *search, size_t cell)
{
    size_t stayer_step = (size_t)1 << search->mover_count;
    struct merge_cell best = {.end.bit = UINT64_MAX};

    for (size_t i = 0; i <= search->mover_count; i++) {
        size_t step = (size_t)1 << i;
        bool is_stayer = step == stayer_step;

        if (is_stayer ? cell < step : !(cell & step))
            continue;

        uint32_t index = is_stayer ? search->stayers.items[cell / step - 1] : search->movers[i];
        struct frontier end = search->cells.items[cell - step].end;
        if (end.bit == UINT64_MAX || !may_follow(search, cell - step, index))
            continue;
        packing_place(search->packing, &search->packing->items.items[index], &end);
        // Of equal ends, the one with the later member last stays closest to the source.
        if (frontier_is_earlier(end, best.end) ||
            (!frontier_is_earlier(best.end, end) && index > best.last))
            best = (struct merge_cell){end, index, (uint32_t)(cell - step)};
    }
    return best;
}

static bool merge_reaches_goal(struct set_search *search)
{
    const struct packing *packing = search->packing;

    search->stayers.count = search->cells.count = 0;
    for (uint32_t i = 0; i < packing->items.count; i++)
        if (!is_mover(search, i))
            VECTOR_PUSH(&search->stayers, i);

    size_t cells = (search->stayers.count + 1) << search->mover_count;
    VECTOR_PUSH(&search->cells, (struct merge_cell){.end = packing_start(packing)});
    for (size_t cell = 1; cell < cells; cell++)
        VECTOR_PUSH(&search->cells, best_way_to(search, cell));

    const struct merge_cell *cell = VECTOR_LAST(&search->cells);
    if (packing_size(packing, cell->end) != search->goal)
        return false;
    for (size_t i = packing->items.count; i-- > 0; cell = &search->cells.items[cell->previous])
        search->merged[i] = cell->last;
    return packing_allows(packing, search->merged);
}

// Swaps neighbours back into their present order wherever that keeps the size. It never adds a
// move.
static void shorten_moves(const struct packing *packing, uint32_t *order)
{
    uint64_t size = packing_size_of_order(packing, order);
    uint64_t work = 0;

    for (size_t i = 1; i < packing->items.count && work < MAX_SET_WORK; i++) {
        if (order[i - 1] < order[i])
            continue;
        work += packing->items.count;
        SWAP(order[i - 1], order[i]);
        if (packing_size_of_order(packing, order) != size || !packing_allows(packing, order))
            SWAP(order[i - 1], order[i]);
        else if (i > 1)
            i -= 2;
    }
}

// Members are written beside those that they belong with, so a short move is better than a long
// one.
static void keep_if_nearer(struct set_search *search)
{
    uint64_t travel = 0;

    shorten_moves(search->packing, search->merged);
    for (uint32_t i = 0; i < search->packing->items.count; i++)
        travel += MAX(search->merged[i], i) - MIN(search->merged[i], i);
    if (travel < search->best_travel) {
        search->best_travel = travel;
        packing_copy_order(search->packing, search->best, search->merged);
    }
}

// Later members are tried first, since a type's first members are often first for a reason.
static void try_sets(struct set_search *search, size_t wanted, uint32_t below)
{
    if (search->mover_count == wanted) {
        if (merge_reaches_goal(search))
            keep_if_nearer(search);
        return;
    }
    for (uint32_t index = below; index-- > 0;) {
        search->movers[search->mover_count++] = index;
        try_sets(search, wanted, index);
        search->mover_count--;
    }
}

// Tries the sets of `least` to `most` items. Returns false, with `order` as it was, if none reaches
// its size.
static bool try_small_sets(const struct packing *packing, size_t least, size_t most,
                           uint32_t *order)
{
    AUTO(free) uint32_t *merged = packing_present_order(packing);
    struct set_search search = {.packing = packing,
                                .goal = packing_size_of_order(packing, order),
                                .merged = merged,
                                .best = order,
                                .best_travel = UINT64_MAX};

    for (uint64_t wanted = 1, sets = 1; search.best_travel == UINT64_MAX && wanted <= most;
         wanted++) {
        uint64_t stayers = packing->items.count - wanted;
        uint64_t steps = ((stayers + 1) << wanted) * (wanted + 1); // of one merge

        sets = sets * (stayers + 1) / wanted;
        if (steps > MAX_SET_WORK || steps * sets > MAX_SET_WORK)
            break;
        if (wanted >= least)
            try_sets(&search, wanted, (uint32_t)packing->items.count);
    }
    VECTOR_FREE(&search.stayers);
    VECTOR_FREE(&search.cells);
    return search.best_travel != UINT64_MAX;
}

// Slides the item at `position` towards its old neighbours, and leaves it at the first place among
// them that keeps the size. Returns false, with `order` as it was, if there is none.
static bool undo_move(const struct packing *packing, uint32_t *order, const bool *is_moved,
                      size_t position, uint64_t *work)
{
    size_t count = packing->items.count;
    size_t low = 0;      // just past the last stayer that came before it
    size_t high = count; // the first stayer that came after it
    uint64_t size = packing_size_of_order(packing, order);
    AUTO(free) uint32_t *trial = xcalloc(count, sizeof *trial);

    for (size_t i = 0; i < high; i++)
        if (!is_moved[i] && order[i] < order[position])
            low = i + 1;
        else if (!is_moved[i])
            high = i;
    packing_copy_order(packing, trial, order);

    bool goes_down = position < low;
    for (size_t at = position; goes_down ? at + 1 < high : at > low;) {
        size_t next = goes_down ? at + 1 : at - 1;

        SWAP(trial[at], trial[next]);
        at = next;
        if (goes_down ? at + 1 < low : at > high)
            continue;
        *work += count;
        if (packing_size_of_order(packing, trial) == size && packing_allows(packing, trial)) {
            packing_copy_order(packing, order, trial);
            return true;
        }
    }
    return false;
}

static void undo_needless_moves(const struct packing *packing, uint32_t *order)
{
    size_t count = packing->items.count;
    AUTO(free) bool *is_moved = xcalloc(count, sizeof *is_moved);
    uint64_t most = mark_moved(order, count, NULL) < COUNTLESS_MOVES
                        ? MAX_UNDO_WORK
                        : MAX_UNDO_WORK_FOR_COUNTLESS_MOVES;
    uint64_t work = 0;

    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        mark_moved(order, count, is_moved);
        for (size_t i = 0; i < count && work < most; i++)
            if (is_moved[i] && undo_move(packing, order, is_moved, i, &work)) {
                has_changed = true;
                mark_moved(order, count, is_moved);
            }
    }
}

void reduce_moves(const struct packing *packing, uint32_t *order)
{
    size_t count = packing->items.count;
    uint64_t goal = packing_size_of_order(packing, order);
    AUTO(free) uint32_t *climbed = packing_present_order(packing);

    if (try_small_sets(packing, 1, MIN(mark_moved(order, count, NULL), FEW_MOVERS), order))
        return;
    climb_towards(packing, goal, climbed);
    if (packing_size_of_order(packing, climbed) == goal &&
        mark_moved(climbed, count, NULL) <= mark_moved(order, count, NULL))
        packing_copy_order(packing, order, climbed);
    undo_needless_moves(packing, order);
    shorten_moves(packing, order);
    try_small_sets(packing, FEW_MOVERS + 1, MIN(mark_moved(order, count, NULL), MAX_MOVERS), order);
}

// The items that stay are a longest increasing subsequence of the indices.
size_t mark_moved(const uint32_t *order, size_t count, bool *is_moved)
{
    AUTO(free) size_t *tails = xcalloc(count, sizeof *tails); // of the best one of each length
    AUTO(free) size_t *previous = xcalloc(count, sizeof *previous);
    size_t longest = 0;

    for (size_t i = 0; i < count; i++) {
        size_t length = 0; // of the longest one that this item can extend

        for (size_t limit = longest; length < limit;) {
            size_t middle = length + (limit - length) / 2;

            if (order[tails[middle]] < order[i])
                length = middle + 1;
            else
                limit = middle;
        }
        previous[i] = length ? tails[length - 1] : SIZE_MAX;
        tails[length] = i;
        longest = MAX(longest, length + 1);
    }
    for (size_t i = count, stayer = longest ? tails[longest - 1] : 0; is_moved && i-- > 0;) {
        is_moved[i] = i != stayer;
        stayer = is_moved[i] ? stayer : previous[i];
    }
    return count - longest;
}
