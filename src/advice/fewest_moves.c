// A small change is easier to review. Sets of one, two, three... items are tried as the ones that
// move, while the others keep their order. When that grows too costly, the set is grown greedily.
#include "advice/packing.h"

#include <string.h>

enum {
    MAX_MOVED = 10,
    WORK_FOR_EACH_METHOD = 400000,
};

struct mover {
    const struct puzzle *puzzle;
    uint64_t goal;
    uint32_t moved[MAX_MOVED];
    size_t moved_count;
    uint64_t work;
    VECTOR(uint32_t) kept;
    VECTOR(uint64_t) ends; // by how many kept items and which moved ones are placed
};

static bool is_chosen(const struct mover *mover, uint32_t index)
{
    for (size_t i = 0; i < mover->moved_count; i++)
        if (mover->moved[i] == index)
            return true;
    return false;
}

// The earliest end of a state, and through `last` the item that then comes last.
static uint64_t best_step(const struct mover *mover, size_t state, uint32_t *last, size_t *before)
{
    size_t width = (size_t)1 << mover->moved_count;
    uint64_t best = UINT64_MAX;

    for (size_t i = 0; i <= mover->moved_count; i++) {
        size_t step = (size_t)1 << i;
        bool is_kept = step == width;

        if (is_kept ? state < width : !(state & step))
            continue;

        uint32_t index = is_kept ? mover->kept.items[state / width - 1] : mover->moved[i];
        uint64_t end =
            item_end(&mover->puzzle->items.items[index], mover->ends.items[state - step]);
        // Of equal ends, the one with the later member last stays closest to the source.
        if (end < best || (end == best && index > *last)) {
            best = end;
            *last = index;
            *before = state - step;
        }
    }
    return best;
}

// The earliest end that moving the chosen items allows.
static uint64_t try_moves(struct mover *mover)
{
    uint32_t last = 0;
    size_t before = 0;

    mover->kept.count = mover->ends.count = 0;
    for (uint32_t i = 0; i < mover->puzzle->items.count; i++)
        if (!is_chosen(mover, i))
            VECTOR_PUSH(&mover->kept, i);

    size_t states = (mover->kept.count + 1) << mover->moved_count;
    VECTOR_PUSH(&mover->ends, mover->puzzle->start);
    for (size_t state = 1; state < states; state++)
        VECTOR_PUSH(&mover->ends, best_step(mover, state, &last, &before));
    mover->work += states * (mover->moved_count + 1);
    return *VECTOR_LAST(&mover->ends);
}

static bool reaches_goal(struct mover *mover)
{
    return puzzle_size(mover->puzzle, try_moves(mover)) <= mover->goal;
}

// Later members are tried first, since a type's first members are often first for a reason.
static bool choose_sets(struct mover *mover, size_t wanted, uint32_t below)
{
    if (mover->moved_count == wanted)
        return reaches_goal(mover);
    for (uint32_t index = below; index-- > 0 && mover->work < WORK_FOR_EACH_METHOD;) {
        mover->moved[mover->moved_count++] = index;
        if (choose_sets(mover, wanted, index))
            return true;
        mover->moved_count--;
    }
    return false;
}

static bool grow_set(struct mover *mover)
{
    for (mover->work = 0; mover->moved_count < MAX_MOVED;) {
        uint64_t best_end = UINT64_MAX;
        uint32_t best = 0;

        for (uint32_t index = (uint32_t)mover->puzzle->items.count; index-- > 0;) {
            if (mover->work > WORK_FOR_EACH_METHOD)
                return false;
            if (is_chosen(mover, index))
                continue;
            mover->moved[mover->moved_count++] = index;
            uint64_t end = try_moves(mover);
            mover->moved_count--;
            best = end < best_end ? index : best;
            best_end = MIN(end, best_end);
        }
        mover->moved[mover->moved_count++] = best;
        if (reaches_goal(mover))
            return true;
    }
    return false;
}

void reduce_moves(const struct puzzle *puzzle, uint32_t *order)
{
    struct mover mover = {.puzzle = puzzle, .goal = puzzle_size_of_order(puzzle, order)};
    bool is_found = false;

    for (size_t wanted = 1; !is_found && wanted <= MAX_MOVED; wanted++)
        is_found = choose_sets(&mover, wanted, (uint32_t)puzzle->items.count);
    if (is_found || grow_set(&mover))
        for (size_t state = mover.ends.count - 1, position = puzzle->items.count; position > 0;)
            best_step(&mover, state, &order[--position], &state);
    VECTOR_FREE(&mover.kept);
    VECTOR_FREE(&mover.ends);
}

// The items that stay are a longest rising run of indices.
void mark_moved(const uint32_t *order, size_t count, bool *is_moved)
{
    AUTO(free) size_t *tails = xcalloc(count, sizeof *tails); // of the best run of each length
    AUTO(free) size_t *previous = xcalloc(count, sizeof *previous);
    size_t longest = 0;

    for (size_t i = 0; i < count; i++) {
        size_t length = longest;

        while (length > 0 && order[tails[length - 1]] > order[i])
            length--;
        previous[i] = length ? tails[length - 1] : SIZE_MAX;
        tails[length] = i;
        longest = MAX(longest, length + 1);
        is_moved[i] = true;
    }
    for (size_t i = longest ? tails[longest - 1] : SIZE_MAX; i != SIZE_MAX; i = previous[i])
        is_moved[i] = false;
}
