// Shrinks a layout as a person would: by the one move that helps most, again and again.
//
//   aaaa....pppppppp bbbb....qqqqqqqq     move b after a, and 8 bytes are gone
//   aaaabbbbpppppppp qqqqqqqq
//
// Often no single move saves a byte, because a type shrinks only by whole multiples of its
// alignment. So a move also counts as progress if it gathers the holes into fewer and larger ones,
// which are nearer to vanishing. The sum of their squares measures that: holes of 3 and 3 give 18,
// and holes of 5 and 1 give 26.
#include "advice/search.h"

enum {
    MAX_RUN = 4, // of neighbours that move together
    NEAR_TARGETS = 10,
    MIN_RUNS_TRIED = 256,
    MAX_WORK = 60000000,
    // Nobody follows a long list of moves by hand, so making it a little shorter is worth little.
    FEW_MOVES = 24,
    MAX_WORK_FOR_MANY_MOVES = 1500000,
    MAX_COUNTED_HOLE = 1 << 20, // in bits; its square must not overflow
    COMMON_ALIGN = 8,
};

// The state of a layout just before one item.
struct progress {
    struct frontier frontier;
    uint64_t squares; // of the holes so far
};

// The items at positions `from` to `from + length` go before the one that is now at `to`.
struct move {
    uint32_t from, length, to;
};

struct score {
    uint64_t size, squares;
};

struct climber {
    const struct packing *packing;
    uint32_t count;
    uint32_t *order, *trial;
    struct progress *before;     // each position, and the end
    uint32_t *next_over_aligned; // from each position: the next item that asks for more than 8
    VECTOR(uint32_t) targets;    // the positions that are worth moving to
    uint32_t resume_at;
    uint64_t work;

    struct score present, best_score;
    struct move best;
};

static const struct item *item_at(const struct climber *climber, uint32_t position)
{
    return &climber->packing->items.items[climber->order[position]];
}

static uint64_t square(uint64_t hole)
{
    return MIN(hole, MAX_COUNTED_HOLE) * MIN(hole, MAX_COUNTED_HOLE);
}

static uint64_t first_free_bit(struct frontier frontier)
{
    return frontier.bit - frontier.spare_bits;
}

static void place_one(struct climber *climber, uint32_t position, struct progress *progress)
{
    uint64_t free_bit = first_free_bit(progress->frontier);
    uint64_t start =
        packing_place(climber->packing, item_at(climber, position), &progress->frontier);

    progress->squares += square(start - free_bit);
    climber->work++;
}

// Whether the items from here on would keep their holes, being shifted by whole words.
static bool is_in_step(struct frontier a, struct frontier b)
{
    return a.bit && b.bit && (a.bit - b.bit) % (UINT64_C(8) * COMMON_ALIGN) == 0 &&
           a.open_unit == b.open_unit && a.spare_bits == b.spare_bits;
}

// A move disturbs only a few items round it. The rest are shifted in one step, which makes the cost
// of trying a move nearly independent of the size of the type.
static void place_range(struct climber *climber, uint32_t from, uint32_t to,
                        struct progress *progress)
{
    while (from < to) {
        const struct progress *was = &climber->before[from];
        uint32_t stop = MIN(to, climber->next_over_aligned[from]);

        if (stop > from && is_in_step(progress->frontier, was->frontier)) {
            uint64_t shift = progress->frontier.bit - was->frontier.bit;

            progress->frontier = climber->before[stop].frontier;
            progress->frontier.bit += shift;
            progress->squares += climber->before[stop].squares - was->squares;
            from = stop;
        } else {
            place_one(climber, from++, progress);
        }
    }
}

static struct score score_of(const struct climber *climber, struct progress end)
{
    uint64_t size = packing_size(climber->packing, end.frontier);
    uint64_t tail = 8 * size - first_free_bit(end.frontier);

    VECTOR_EACH (base, &climber->packing->virtual_bases)
        tail -= 8 * base->size;
    return (struct score){size, end.squares + square(tail)};
}

static struct score score_move(struct climber *climber, struct move move)
{
    uint32_t run_end = move.from + move.length;
    struct progress progress = climber->before[MIN(move.from, move.to)];

    if (move.to > move.from)
        place_range(climber, run_end, move.to, &progress);
    place_range(climber, move.from, run_end, &progress);
    if (move.to < move.from)
        place_range(climber, move.to, move.from, &progress);
    place_range(climber, MAX(run_end, move.to), climber->count, &progress);
    climber->work++;
    return score_of(climber, progress);
}

// Writes the order that the move gives into `trial`.
static void make_trial(struct climber *climber, struct move move)
{
    uint32_t *next = climber->trial;

    for (uint32_t i = 0; i <= climber->count; i++) {
        for (uint32_t k = 0; i == move.to && k < move.length; k++)
            *next++ = climber->order[move.from + k];
        if (i < climber->count && (i < move.from || i >= move.from + move.length))
            *next++ = climber->order[i];
    }
    climber->work += climber->count;
}

static uint32_t travel(struct move move)
{
    return move.to < move.from ? move.from - move.to : move.to - move.from - move.length;
}

// Gains count for each item that moves. Of equal moves, the shorter keeps a member nearer to those
// that it was written with.
static bool beats_best(const struct climber *climber, struct move move, struct score score)
{
    struct score present = climber->present;
    struct move best = climber->best;

    if (score.size > present.size ||
        (score.size == present.size && score.squares <= present.squares))
        return false;
    if (!best.length)
        return true;

    int order = COMPARE((present.size - score.size) * best.length,
                        (present.size - climber->best_score.size) * move.length);
    order = order ? order : COMPARE(best.length, move.length);
    order = order ? order : COMPARE(score.squares, climber->best_score.squares);
    return order ? order > 0 : travel(move) < travel(best);
}

static void consider(struct climber *climber, struct move move)
{
    uint32_t run_end = move.from + move.length;

    if (move.to > climber->count || (move.to >= move.from && move.to <= run_end) ||
        item_at(climber, MIN(move.from, move.to))->section !=
            item_at(climber, MAX(run_end, move.to) - 1)->section)
        return;

    struct score score = score_move(climber, move);
    if (!beats_best(climber, move, score))
        return;
    make_trial(climber, move);
    if (packing_allows(climber->packing, climber->trial)) {
        climber->best = move;
        climber->best_score = score;
    }
}

// Lays out the present order. An item is worth moving to a hole, or to either end of its section.
static void measure(struct climber *climber)
{
    struct progress progress = {packing_start(climber->packing), 0};
    uint32_t count = climber->count;

    climber->targets.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        climber->before[i] = progress;
        place_one(climber, i, &progress);
        if (i == 0 || progress.squares > climber->before[i].squares ||
            item_at(climber, i - 1)->section != item_at(climber, i)->section)
            VECTOR_PUSH(&climber->targets, i);
    }
    VECTOR_PUSH(&climber->targets, count);
    climber->before[count] = progress;
    climber->present = score_of(climber, progress);
    for (uint32_t i = count, next = count; i-- > 0;) {
        next = item_at(climber, i)->align > COMMON_ALIGN ? i : next;
        climber->next_over_aligned[i] = next;
    }
}

// Tries one run at the `reach` nearest targets on either side, and in its neighbours' places.
// `nearest` is the index of the first target that is not before the run.
static void consider_run(struct climber *climber, uint32_t from, uint32_t length, size_t nearest,
                         size_t reach)
{
    size_t end = nearest + MIN(reach, climber->targets.count - nearest);

    for (size_t i = nearest - MIN(reach, nearest); i < end; i++)
        consider(climber, (struct move){from, length, climber->targets.items[i]});
    consider(climber, (struct move){from, length, from + length + 1});
    if (from > 0)
        consider(climber, (struct move){from, length, from - 1});
}

static bool best_move_shrinks(const struct climber *climber)
{
    return climber->best.length && climber->best_score.size < climber->present.size;
}

// In a very large type it is enough to find a good move, so the search stops some way past the
// first one, and the next search starts there.
static void consider_runs(struct climber *climber, uint32_t length, size_t reach)
{
    size_t nearest = 0;

    for (uint32_t step = 0; step < climber->count && climber->work < MAX_WORK; step++) {
        uint32_t from = (climber->resume_at + step) % climber->count;

        if (step >= MIN_RUNS_TRIED && climber->best.length)
            return;
        nearest = from == 0 ? 0 : nearest;
        while (climber->targets.items[nearest] < from)
            nearest++;
        if (from + length <= climber->count)
            consider_run(climber, from, length, nearest, reach);
    }
}

static bool make_best_move(struct climber *climber)
{
    climber->best = (struct move){0};
    for (uint32_t length = 1; length <= MAX_RUN && !best_move_shrinks(climber); length++)
        consider_runs(climber, length, NEAR_TARGETS);
    for (uint32_t length = 1; length <= MAX_RUN && !climber->best.length; length++)
        consider_runs(climber, length, SIZE_MAX);
    if (!climber->best.length)
        return false;
    climber->resume_at = climber->count > MIN_RUNS_TRIED ? climber->best.from : 0;
    make_trial(climber, climber->best);
    packing_copy_order(climber->packing, climber->order, climber->trial);
    return true;
}

void climb_towards(const struct packing *packing, uint64_t goal, uint32_t *order)
{
    uint32_t count = (uint32_t)packing->items.count;
    AUTO(free) uint32_t *trial = xcalloc(count, sizeof *trial);
    AUTO(free) struct progress *before = xcalloc((size_t)count + 1, sizeof *before);
    AUTO(free) uint32_t *next_over_aligned = xcalloc(count, sizeof *next_over_aligned);
    struct climber climber = {.packing = packing,
                              .count = count,
                              .order = order,
                              .trial = trial,
                              .before = before,
                              .next_over_aligned = next_over_aligned};

    measure(&climber);
    for (size_t moves = 0;
         climber.present.size > goal &&
         (moves < FEW_MOVES || climber.work < MAX_WORK_FOR_MANY_MOVES) && make_best_move(&climber);
         moves++)
        measure(&climber);
    VECTOR_FREE(&climber.targets);
}
