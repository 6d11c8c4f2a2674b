#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    // One consumer cannot keep more producers busy.
    DEFAULT_THREAD_LIMIT = 16,
    SLOTS_PER_THREAD = 4,
    MIN_ITEMS_TO_SPLIT = 8192,
};

unsigned parallel_default_threads(void)
{
    long count = 0;

#ifdef CPU_COUNT // Linux can hold a process to some of them
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        count = CPU_COUNT(&allowed);
#endif
    if (count == 0)
        count = sysconf(_SC_NPROCESSORS_ONLN);
    return (unsigned)MIN(MAX(count, 1), DEFAULT_THREAD_LIMIT);
}

// Runs `helper` on new threads and `leader` on this one. A thread that cannot be started is done
// without, so the leader must be able to finish alone.
static void run_team(size_t size, void *(*leader)(void *), void *(*helper)(void *), void *state)
{
    AUTO(free) pthread_t *helpers = xcalloc(size, sizeof *helpers);
    size_t started = 0;

    while (started + 1 < size && pthread_create(&helpers[started], NULL, helper, state) == 0)
        started++;
    leader(state);
    while (started > 0)
        pthread_join(helpers[--started], NULL);
}

struct loop {
    atomic_size_t next;
    size_t count;
    void (*work)(void *context, size_t index);
    void *context;
};

// Kept out of line, so that a profile shows what ran under it.
static __attribute__((noinline)) void *run_loop(void *state)
{
    struct loop *loop = state;

    for (size_t index; (index = atomic_fetch_add(&loop->next, 1)) < loop->count;)
        loop->work(loop->context, index);
    return NULL;
}

void parallel_for(size_t count, unsigned threads, void (*work)(void *context, size_t index),
                  void *context)
{
    struct loop loop = {.count = count, .work = work, .context = context};

    run_team(MIN(count, threads), run_loop, run_loop, &loop);
}

struct sort {
    char *items;
    size_t count, size;
    int (*compare)(const void *, const void *);
    unsigned threads;
};

static void sort_half(void *context, size_t index)
{
    const struct sort *sort = context;
    size_t middle = sort->count / 2;

    parallel_sort(sort->items + index * middle * sort->size, index ? sort->count - middle : middle,
                  sort->size, sort->compare, (sort->threads + (unsigned)index) / 2);
}

void parallel_sort(void *items, size_t count, size_t size,
                   int (*compare)(const void *, const void *), unsigned threads)
{
    if (threads < 2 || count < MIN_ITEMS_TO_SPLIT) {
        sort_array(items, count, size, compare);
        return;
    }
    parallel_for(2, 2, sort_half, &(struct sort){items, count, size, compare, threads});

    // The first half is moved aside. What is merged then never catches up with the second.
    size_t half = count / 2 * size;
    AUTO(free) char *aside = memcpy(xmalloc(half), items, half);
    char *merged = items;
    const char *second = merged + half;
    const char *end = merged + count * size;
    for (const char *first = aside; first < aside + half; merged += size) {
        const char **next = second < end && compare(second, first) < 0 ? &second : &first;

        memcpy(merged, *next, size);
        *next += size;
    }
}

struct slot {
    pthread_t filled_by;
    size_t last_item; // counted from 1; 0 while the slot has never been used
    bool is_taken, is_ready;
};

struct flow {
    const struct pipeline *pipeline;
    struct slot *slots;
    size_t *slot_of_item; // a ring
    size_t slot_count;
    pthread_mutex_t lock;
    pthread_cond_t item_ready, slot_free;
    size_t claimed, consumed;
    bool stopped;
};

size_t pipeline_slots(const struct pipeline *pipeline)
{
    if (pipeline->threads <= 1)
        return 1;
    return MAX(1, MIN(pipeline->count, (size_t)pipeline->threads * SLOTS_PER_THREAD));
}

// Best is the slot that this thread filled last, whose buffers are still in its cache; then a new
// one.
static size_t warmth(const struct slot *slot)
{
    if (slot->is_taken)
        return 0;
    if (slot->last_item == 0)
        return 2;
    return pthread_equal(slot->filled_by, pthread_self()) ? 2 + slot->last_item : 1;
}

// Produces the next item if there is one and it has a slot. The lock is held on entry and exit.
static bool produce_next(struct flow *flow)
{
    if (flow->claimed == flow->pipeline->count ||
        flow->claimed - flow->consumed == flow->slot_count)
        return false;

    size_t index = flow->claimed++;
    size_t best = 0;
    for (size_t i = 1; i < flow->slot_count; i++)
        best = warmth(&flow->slots[i]) > warmth(&flow->slots[best]) ? i : best;
    flow->slots[best] = (struct slot){pthread_self(), index + 1, .is_taken = true};
    flow->slot_of_item[index % flow->slot_count] = best;

    pthread_mutex_unlock(&flow->lock);
    flow->pipeline->produce(flow->pipeline->context, index, best);
    pthread_mutex_lock(&flow->lock);
    flow->slots[best].is_ready = true;
    pthread_cond_signal(&flow->item_ready);
    return true;
}

static void *run_producer(void *state)
{
    struct flow *flow = state;

    pthread_mutex_lock(&flow->lock);
    while (!flow->stopped && flow->claimed < flow->pipeline->count)
        if (!produce_next(flow))
            pthread_cond_wait(&flow->slot_free, &flow->lock);
    pthread_mutex_unlock(&flow->lock);
    return NULL;
}

// The consumer produces too whenever the item that it needs is not ready.
static void *run_consumer(void *state)
{
    struct flow *flow = state;

    pthread_mutex_lock(&flow->lock);
    while (!flow->stopped && flow->consumed < flow->pipeline->count) {
        size_t index = flow->consumed;
        size_t slot = flow->slot_of_item[index % flow->slot_count];

        if (index == flow->claimed || !flow->slots[slot].is_ready) {
            if (!produce_next(flow))
                pthread_cond_wait(&flow->item_ready, &flow->lock);
            continue;
        }
        pthread_mutex_unlock(&flow->lock);
        bool go_on = flow->pipeline->consume(flow->pipeline->context, index, slot);
        pthread_mutex_lock(&flow->lock);
        flow->slots[slot].is_taken = false;
        flow->consumed++;
        flow->stopped = !go_on;
        // Waking a thread costs as much as a small item, so it waits until there is a batch to do.
        if (flow->claimed - flow->consumed <= flow->slot_count / 2)
            pthread_cond_signal(&flow->slot_free);
    }
    flow->stopped = true;
    pthread_cond_broadcast(&flow->slot_free);
    pthread_mutex_unlock(&flow->lock);
    return NULL;
}

void pipeline_run(const struct pipeline *pipeline)
{
    size_t count = pipeline_slots(pipeline);
    AUTO(free) struct slot *slots = xcalloc(count, sizeof *slots);
    AUTO(free) size_t *slot_of_item = xcalloc(count, sizeof *slot_of_item);
    struct flow flow = {
        .pipeline = pipeline,
        .slots = slots,
        .slot_of_item = slot_of_item,
        .slot_count = count,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .item_ready = PTHREAD_COND_INITIALIZER,
        .slot_free = PTHREAD_COND_INITIALIZER,
    };

    run_team(MIN(pipeline->count, pipeline->threads), run_consumer, run_producer, &flow);
}
