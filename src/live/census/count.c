// The evidence for an object is taken from the strongest down: a variable's type, a vfptr at the
// start of a block, a pointer into a block. Each claims the memory that it explains.
#include "live/census/counter.h"

enum {
    MAX_COOKIE_SIZE = 128,
};

// A block that holds one object is taken first. Vectors' blocks come last, so that their owners
// can say how much of them is in use.
enum round {
    ROUND_OF_SINGLES,
    ROUND_OF_OWNERS,
    ROUND_OF_THE_REST,
};

static void count_run(struct counter *counter, const struct area *area, struct class *class,
                      uint64_t first, uint64_t end)
{
    uint64_t size = class->size;

    if (size == UNKNOWN) {
        visit_object(counter, area, class, first, true);
        return;
    }
    for (uint64_t at = first; size <= end - at && class_of_hit(counter, area, at) == class;
         at += size) {
        mark_bytes(counter->covered, area, at, size);
        visit_object(counter, area, class, at, true);
    }
    if (counter->too_deep.count)
        visit_too_deep(counter);
}

// new[] puts a count before elements that have a destructor, in as many bytes as they align to.
static void count_new_array(struct counter *counter, const struct area *area, uint64_t block)
{
    for (uint64_t first = block + WORD;
         first - block <= MIN(block_room(area, block) - WORD, MAX_COOKIE_SIZE);
         first += first - block) {
        struct class *class = class_of_hit(counter, area, first);
        uint64_t count = class && class->shape &&
                                 (first - block == WORD || (class->shape->align & (first - block)))
                             ? array_cookie(area, block, first, class->size)
                             : 0;

        if (count && !is_marked(counter->covered, word_number(area, first)) &&
            class_of_hit(counter, area, first + (count - 1) * class->size) == class) {
            count_run(counter, area, class, first, first + count * class->size);
            return;
        }
    }
}

// Returns whether it is left to a later round.
static bool count_block(struct counter *counter, const struct area *area, uint64_t block,
                        enum round round)
{
    struct class *class = class_of_hit(counter, area, block);
    uint64_t room = block_room(area, block);

    if (!class) {
        count_new_array(counter, area, block);
        return false;
    }
    if (round != ROUND_OF_THE_REST && (class->is_element || !block_fits(room, class->size)) &&
        !(round == ROUND_OF_OWNERS && class->owns_containers))
        return true;

    uint64_t used_end = class->is_element ? (uintptr_t)map_get(&counter->vector_ends, block) : 0;
    if (!used_end || (used_end - block) % class->size != 0)
        used_end = block + (is_alone_in_block(class, room) ? class->size : room);
    class->tally.is_upper_bound |= counter->may_have_pools && !block_fits(room, class->size);
    count_run(counter, area, class, block, used_end);
    return false;
}

static bool count_blocks(struct counter *counter, enum round round)
{
    const uint64_t *starts = counter->heap.starts.bits;
    const uint64_t *hits = counter->hits.bits;
    bool has_more = false;

    VECTOR_EACH (range, &counter->heap.ranges) {
        const struct area *area = memory_area_at(counter->memory, range->start);
        uint64_t first = word_number(area, range->start);
        uint64_t last = word_number(area, range->end - 1);

        for (uint64_t i = first / 64; i <= last / 64; i++) {
            uint64_t left = hits[i] | hits[i + 1] ? starts[i] & span_mask(i, first, last) : 0;

            // Counting one block can claim the next, so the marks are read again each time.
            for (; (left &= starts[i] & ~counter->covered.bits[i]); left &= left - 1) {
                uint64_t block = word_address(area, 64 * i + (uint64_t)__builtin_ctzll(left));

                __builtin_prefetch(area->bytes + (MIN(block + 2048, area->end - 1) - area->start));
                has_more |= count_block(counter, area, block, round);
            }
        }
    }
    return has_more;
}

// Where freed memory cannot be told, every hit that nothing else explains must be taken for an
// object.
static void count_leftover(struct counter *counter, const struct area *area, uint64_t address,
                           bool trusts_malloc)
{
    struct class *class = class_of_hit(counter, area, address);
    // Constants hold vfptrs as data, as a VTT does.
    if (!class || ranges_hold(&counter->dead_stacks, address) ||
        ranges_hold(&counter->memory->constants, address))
        return;

    bool is_unsure = ranges_hold(&counter->heap.ranges, address)
                         ? counter->may_have_pools || ranges_hold(&counter->heap.unwalked, address)
                         : !trusts_malloc;
    uint64_t size = class->size == UNKNOWN ? WORD : class->size;
    if (ranges_hold(&counter->stacks, address)) {
        class->tally.stack_candidates++;
    } else if (is_unsure && area_holds(area, address, size) &&
               !is_marked(counter->covered, word_number(area, address))) {
        class->tally.is_upper_bound = true;
        count_run(counter, area, class, address, address + size);
    } else {
        class->tally.candidates++;
    }
}

static void count_leftovers(struct counter *counter, bool trusts_malloc)
{
    VECTOR_EACH (area, &counter->memory->areas)
        for (uint64_t i = area->first_word / 64; i < word_number(area, area->end) / 64; i++)
            for (uint64_t left = counter->hits.bits[i]; left; left &= left - 1)
                count_leftover(counter, area,
                               word_address(area, 64 * i + (uint64_t)__builtin_ctzll(left)),
                               trusts_malloc);
}

static int compare_instances(const void *a, const void *b)
{
    const struct instance *first = a;
    const struct instance *second = b;
    int by_address = COMPARE(first->address, second->address);

    return by_address ? by_address : COMPARE(second->class->size, first->class->size);
}

static enum heap_state state_of_heap(const struct heap *heap, const struct allocator *allocator)
{
    // Without libc.so, the program's own malloc is glibc's if it has arenas.
    if (allocator->has_shared_glibc ? allocator->malloc_from != NULL : !heap->is_found)
        return HEAP_FOREIGN;
    if (allocator->glibc_minor > NEWEST_KNOWN_GLIBC)
        return HEAP_TOO_NEW;
    return heap->is_partial ? HEAP_PARTLY_WALKED : HEAP_WALKED;
}

static void count_in_order(struct counter *counter, const struct count_options *options,
                           const struct stacks *stacks, bool trusts_malloc)
{
    find_stacks(counter, stacks);
    find_vectors_on_stacks(counter);
    visit_variables(counter, options->biases, &stacks->roots);
    count_leaves(counter, options->threads);

    bool has_more =
        count_blocks(counter, ROUND_OF_SINGLES) && count_blocks(counter, ROUND_OF_OWNERS);
    visit_doubtful_variables(counter, &stacks->roots);
    VECTOR_EACH (root, options->user_roots)
        visit_user_root(counter, root);
    if (has_more)
        count_blocks(counter, ROUND_OF_THE_REST);
    if (trusts_malloc)
        visit_deferred(counter);
    count_leftovers(counter, trusts_malloc);
    visit_deferred(counter);
    tally_headers(counter);
}

static void add_tally(struct tally *sum, const struct tally *more)
{
    sum->instances += more->instances;
    sum->candidates += more->candidates;
    sum->stack_candidates += more->stack_candidates;
    sum->is_upper_bound |= more->is_upper_bound;
    sum->is_incomplete |= more->is_incomplete;
}

// An object with a folded vfptr may be of any of the classes, and what it holds was not visited.
static void finish_tallies(struct classes *classes, const struct unwinding *unwinding)
{
    bool has_folded = false;

    VECTOR_EACH (class, &classes->all)
        VECTOR_EACH (member, &(*class)->leaf_members)
            member->class->tally.instances += member->count * (*class)->tally.visits;
    VECTOR_EACH (each, &classes->all) {
        struct class *class = *each;

        has_folded |= class->alternatives.count && class->tally.instances;
        class->tally.is_upper_bound |= class->alternatives.count && class->tally.instances;
        VECTOR_EACH (alternative, &class->alternatives)
            add_tally(&(*alternative)->tally, &class->tally);
    }
    VECTOR_EACH (each, &classes->all) {
        struct tally *tally = &(*each)->tally;

        tally->is_incomplete |=
            (has_folded && tally->candidates) || (unwinding->cut_short && tally->stack_candidates);
        if ((*each)->counted_as)
            add_tally(&(*each)->counted_as->tally, tally);
    }
}

static void counter_free(struct counter *counter)
{
    heap_free(&counter->heap);
    marks_free(&counter->hits);
    marks_free(&counter->owned);
    map_free(&counter->vector_ends);
    map_free(&counter->followed);
    map_free(&counter->header_answers);
    VECTOR_FREE(&counter->stacks);
    VECTOR_FREE(&counter->dead_stacks);
    VECTOR_FREE(&counter->too_deep);
    VECTOR_FREE(&counter->deferred);
    VECTOR_FREE(&counter->headers);
}

struct error *count_objects(struct memory *memory, struct classes *classes,
                            const struct count_options *options, struct count_result *result)
{
    SCOPED(stacks_free) struct stacks stacks = {0};

    *result = (struct count_result){.unwinding = stacks_read(&stacks, memory, classes),
                                    .usage = {UNKNOWN, UNKNOWN, {0}}};
    SCOPED(counter_free)
    struct counter counter = {.memory = memory,
                              .classes = classes,
                              .heap = {.starts = marks_new(memory), .freed = marks_new(memory)},
                              .hits = marks_new(memory),
                              .owned = marks_new(memory),
                              .instances = options->instances};
    VECTOR_EACH (class, &classes->all)
        (*class)->tally = (struct tally){0};
    find_hits_and_blocks(&counter, options->threads);
    VECTOR_EACH (root, options->user_roots)
        TRY(check_user_root(&counter, root), "--root '%s'", root->text);

    // A replaced operator new may take its memory from malloc, or from a pool of its own.
    enum heap_state state = result->heap_state = state_of_heap(&counter.heap, options->allocator);
    counter.knows_blocks = state != HEAP_FOREIGN;
    counter.may_have_pools = options->allocator->new_from || state >= HEAP_TOO_NEW;
    count_in_order(&counter, options, &stacks, state == HEAP_WALKED && !counter.may_have_pools);
    finish_tallies(classes, &result->unwinding);
    if (counter.knows_blocks)
        result->usage =
            heap_usage_measure(memory, &counter.heap, counter.covered, options->threads);
    if (options->instances)
        VECTOR_SORT(options->instances, compare_instances);
    return NULL;
}
