#include "live/census/heap_usage.h"

#include "base/map.h"
#include "base/parallel.h"
#include "live/census/counter.h"

#include <pthread.h>

enum {
    PIECE = 8 << 20,
    LOOK_AHEAD = 2048,
    SMALL_BLOCK = 512,
};

struct measurement {
    const struct memory *memory;
    struct marks starts, covered;
    range_list pieces;
    pthread_mutex_t lock;
    struct heap_usage usage;
    struct map blocks_by_size; // those that are not attributed, to their number
};

static void add_blocks(struct map *by_size, uint64_t size, uint64_t count)
{
    map_put(by_size, size, (void *)((uintptr_t)map_get(by_size, size) + count));
}

static bool is_attributed(struct marks covered, uint64_t first, uint64_t room)
{
    uint64_t last = first + room / WORD - 1;
    uint64_t bytes = 0;

    if (is_marked(covered, first + (last - first) / 2) && is_marked(covered, first) &&
        room <= SMALL_BLOCK) // the usual case, of one small object
        return true;
    for (uint64_t i = first / 64; i <= last / 64; i++)
        bytes += (uint64_t)__builtin_popcountll(covered.bits[i] & span_mask(i, first, last)) * WORD;
    return bytes && (2 * bytes >= room || block_fits(room, bytes));
}

static void measure_piece(void *context, size_t index)
{
    struct measurement *all = context;
    struct range piece = all->pieces.items[index];
    const struct area *area = memory_area_at(all->memory, piece.start);
    uint64_t first = word_number(area, piece.start);
    uint64_t last = word_number(area, piece.end - 1);
    SCOPED(map_free) struct map unattributed = {0};
    uint64_t live = 0;

    for (uint64_t i = first / 64; i <= last / 64; i++)
        for (uint64_t left = all->starts.bits[i] & span_mask(i, first, last); left;
             left &= left - 1) {
            uint64_t word = 64 * i + (uint64_t)__builtin_ctzll(left);
            uint64_t block = word_address(area, word);
            uint64_t room = block_room(area, block);

            __builtin_prefetch(area->bytes +
                               (MIN(block + LOOK_AHEAD, area->end - 1) - area->start));
            live += room;
            if (!is_attributed(all->covered, word, room))
                add_blocks(&unattributed, room, 1);
        }
    pthread_mutex_lock(&all->lock);
    all->usage.live_bytes += live;
    ARRAY_EACH (slot, unattributed.slots, unattributed.capacity)
        if (slot->value)
            add_blocks(&all->blocks_by_size, slot->key, (uintptr_t)slot->value);
    pthread_mutex_unlock(&all->lock);
}

static int compare_groups(const void *a, const void *b)
{
    const struct block_group *first = a;
    const struct block_group *second = b;
    int by_bytes = COMPARE(second->block_size * second->blocks, first->block_size * first->blocks);

    return by_bytes ? by_bytes : COMPARE(first->block_size, second->block_size);
}

struct heap_usage heap_usage_measure(const struct memory *memory, const struct heap *heap,
                                     struct marks covered, unsigned threads)
{
    struct measurement all = {.memory = memory,
                              .starts = heap->starts,
                              .covered = covered,
                              .lock = PTHREAD_MUTEX_INITIALIZER};

    VECTOR_EACH (range, &heap->ranges)
        for (uint64_t at = range->start; at < range->end; at += PIECE)
            VECTOR_PUSH(&all.pieces, (struct range){at, MIN(range->end, at + PIECE)});
    parallel_for(all.pieces.count, threads, measure_piece, &all);
    all.usage.attributed_bytes = all.usage.live_bytes;
    ARRAY_EACH (slot, all.blocks_by_size.slots, all.blocks_by_size.capacity)
        if (slot->value) {
            VECTOR_PUSH(&all.usage.unattributed,
                        (struct block_group){slot->key, (uintptr_t)slot->value});
            all.usage.attributed_bytes -= slot->key * (uintptr_t)slot->value;
        }
    VECTOR_SORT(&all.usage.unattributed, compare_groups);
    VECTOR_FREE(&all.pieces);
    map_free(&all.blocks_by_size);
    return all.usage;
}
