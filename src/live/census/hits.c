// The two passes that touch all of memory, and so are shared among threads.
#include "live/census/counter.h"

#include "base/parallel.h"

#include <pthread.h>

enum {
    GROUP = 64 * WORD, // the bytes that one word of marks stands for
    PIECE = 8 << 20,
    // Mapped pages are not neighbours in the machine's memory, so its own prefetcher stops at each.
    LOOK_AHEAD = 4096,
};

struct pass {
    struct counter *counter;
    range_list pieces;
    pthread_mutex_t lock;
};

static void cut_into_pieces(struct pass *pass)
{
    VECTOR_EACH (used, &pass->counter->memory->in_use)
        for (uint64_t at = used->start; at < used->end; at += MIN(used->end - at, PIECE))
            VECTOR_PUSH(&pass->pieces, (struct range){at, at + MIN(used->end - at, PIECE)});
}

// A bit for each word of the group that may be a vfptr, found without a branch.
static inline uint64_t filter_group(const uint8_t *filter, const uint8_t *bytes)
{
    uint64_t passed = 0;

    for (size_t line = 0; line < GROUP; line += 64) {
        unsigned eight = 0;

        __builtin_prefetch((const void *)((uintptr_t)bytes + line + LOOK_AHEAD));
#pragma GCC unroll 8
        for (size_t i = 8; i-- > 0;)
            eight =
                2 * eight + filter[vfptr_slot(load_unsigned(bytes + line + i * WORD, 4, false))];
        passed |= (uint64_t)eight << line / WORD;
    }
    return passed;
}

static void scan_piece(const struct counter *counter, struct range piece)
{
    const struct area *area = memory_area_at(counter->memory, piece.start);
    const struct classes *classes = counter->classes;

    for (uint64_t at = piece.start; at < piece.end; at += GROUP) {
        const uint8_t *bytes = area->bytes + (at - area->start);
        uint64_t passed = filter_group(classes->vfptr_filter, bytes);

        for (uint64_t left = passed; left; left &= left - 1) {
            struct class *class = class_of_vfptr(
                classes, load_unsigned(bytes + (size_t)__builtin_ctzll(left) * WORD, WORD, false));

            if (!class)
                passed ^= lowest_bit(left);
            else if (!atomic_load_explicit(&class->was_met, memory_order_relaxed))
                class->was_met = true;
        }
        if (passed)
            counter->hits.bits[word_number(area, at) / 64] = passed;
    }
}

// The walk is one long chain, so it starts first and the scan fills in around it.
static void scan_or_walk(void *context, size_t index)
{
    const struct pass *pass = context;

    if (index == 0)
        heap_walk(pass->counter->memory, &pass->counter->heap);
    else
        scan_piece(pass->counter, pass->pieces.items[index - 1]);
}

void find_hits_and_blocks(struct counter *counter, unsigned threads)
{
    struct pass pass = {.counter = counter};

    cut_into_pieces(&pass);
    parallel_for(pass.pieces.count + 1, threads, scan_or_walk, &pass);
    VECTOR_FREE(&pass.pieces);

    counter->covered = counter->heap.freed;
    for (uint64_t i = 0; i < counter->hits.count; i++)
        if (counter->hits.bits[i] && counter->covered.bits[i])
            counter->hits.bits[i] &= ~counter->covered.bits[i];
    for (size_t i = 0; i < counter->classes->all.count; i++)
        if (counter->classes->all.items[i]->was_met)
            class_plan(counter->classes, counter->classes->all.items[i]);
}

static void count_leaves_in_piece(void *context, size_t index)
{
    struct pass *pass = context;
    const struct counter counter = *pass->counter;
    struct range piece = pass->pieces.items[index];
    const struct area *area = memory_area_at(counter.memory, piece.start);
    AUTO(free) uint64_t *counts = xcalloc(counter.classes->all.count, sizeof *counts);

    for (uint64_t at = piece.start; at < piece.end; at += GROUP) {
        uint64_t i = word_number(area, at) / 64;

        for (uint64_t left =
                 counter.hits.bits[i] & counter.heap.starts.bits[i] & ~counter.covered.bits[i];
             left; left &= left - 1) {
            uint64_t block = at + (uint64_t)__builtin_ctzll(left) * WORD;
            const struct class *class = class_of_vfptr(counter.classes, area_word(area, block));

            __builtin_prefetch(
                (const void *)((uintptr_t)area->bytes + (block - area->start) + LOOK_AHEAD));
            if (!class->is_leaf || class->size > piece.end - block ||
                !is_alone_in_block(class, block_room(area, block)))
                continue;
            counts[class->number]++;
            counter.hits.bits[i] ^= lowest_bit(left);
            mark_bytes(counter.covered, area, block, class->size);
        }
    }
    pthread_mutex_lock(&pass->lock);
    VECTOR_EACH (class, &counter.classes->all) {
        (*class)->tally.instances += counts[(*class)->number];
        (*class)->tally.visits += counts[(*class)->number];
    }
    pthread_mutex_unlock(&pass->lock);
}

void count_leaves(struct counter *counter, unsigned threads)
{
    struct pass pass = {.counter = counter, .lock = PTHREAD_MUTEX_INITIALIZER};

    cut_into_pieces(&pass);
    parallel_for(pass.pieces.count, threads, count_leaves_in_piece, &pass);
    VECTOR_FREE(&pass.pieces);
}
