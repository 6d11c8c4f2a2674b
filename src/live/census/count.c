// The evidence for an object is taken from the strongest down: a variable's type, a vfptr at the
// start of a block, a pointer into a block. Each claims the memory that it explains.
#include "abi/itanium/runtime_symbols.h"
#include "live/census/counter.h"

enum {
    RED_ZONE = 128,
    MAX_COOKIE_SIZE = 128,
};

// A stack is the mapping that its pointer is in, and what lies below the pointer is dead.
static void find_stacks(struct counter *counter)
{
    VECTOR_EACH (pointer, &counter->memory->stack_pointers) {
        const struct range *found = ranges_find(&counter->memory->regions, *pointer);
        if (!found || ranges_hold(&counter->heap.ranges, *pointer) ||
            memory_mapping_at(counter->memory, *pointer))
            continue;

        // The kernel may have joined it to neighbours that are malloc's.
        struct range stack = *found;
        VECTOR_EACH (range, &counter->heap.ranges) {
            stack.start = range->end <= *pointer ? MAX(stack.start, range->end) : stack.start;
            stack.end = range->start > *pointer ? MIN(stack.end, range->start) : stack.end;
        }
        uint64_t top = MAX(stack.start, (*pointer - RED_ZONE) & ~(uint64_t)(WORD - 1));
        VECTOR_PUSH(&counter->dead_stacks, (struct range){stack.start, top});
        VECTOR_PUSH(&counter->stacks, (struct range){top, stack.end});
    }
    ranges_sort(&counter->stacks);
    ranges_sort(&counter->dead_stacks);
}

// A function's static object has a guard, which is 0 until it has been constructed.
static bool awaits_construction(struct counter *counter, const struct variable *variable,
                                uint64_t bias)
{
    const struct symbols *symbols =
        build_symbols(inputs_build(counter->classes->inputs, variable->build));
    size_t count = 0;
    const struct symbol *symbol = symbols_at(symbols, variable->address, &count);
    const struct symbol *guard = symbol ? find_guard_variable(symbols, symbol) : NULL;

    return guard && (memory_word(counter->memory, bias + guard->address) & 0xff) == 0;
}

// All variables are covered before any is visited, since they point at each other.
static void visit_variables(struct counter *counter, const uint64_t *biases)
{
    struct global {
        struct pending place;
        uint64_t count;
    };
    SCOPED_VECTOR(struct global) globals = {0};
    SCOPED(map_free) struct map met = {0};

    VECTOR_EACH (variable, &inputs_catalog(counter->classes->inputs)->variables) {
        uint64_t bias = biases[variable->build - 1];
        struct global global = {.place.address = bias + variable->address};

        global.place.content =
            content_of_type(counter->classes, variable->type, variable->build, &global.count);
        uint64_t size = global.count * global.place.content.size;
        const struct area *area = counter_area(counter, global.place.address, size);
        // A linker gives the address 0 to what it has dropped.
        if (bias == UNKNOWN || variable->address == 0 || !global.place.content.class || !size ||
            !area || !map_add(&met, global.place.address) ||
            awaits_construction(counter, variable, bias))
            continue;
        mark_bytes(counter->covered, area, global.place.address, size);
        VECTOR_PUSH(&globals, global);
    }
    VECTOR_EACH (global, &globals) {
        visit_places(counter, global->place.content, global->place.address, global->count);
        visit_pending(counter);
    }
}

// The variables of a stack have no known types, but a vector shows by its three pointers: to a
// block, to the end of that block, and between them. Maps each such block to the end of its use.
static void find_vectors_on_stacks(struct counter *counter, struct map *ends)
{
    VECTOR_EACH (stack, &counter->stacks) {
        const struct area *frames = memory_area_at(counter->memory, stack->start);

        for (uint64_t at = stack->start;
             frames && at + UINT64_C(3) * WORD <= MIN(stack->end, frames->end); at += WORD) {
            uint64_t block = area_word(frames, at);
            uint64_t used = area_word(frames, at + WORD) - block;
            uint64_t capacity = area_word(frames, at + CHUNK_HEADER) - block;
            const struct area *area = used <= capacity ? counter_area(counter, block, WORD) : NULL;

            if (area && block % WORD == 0 &&
                is_marked(counter->heap.starts, word_number(area, block)) &&
                block_fits(block_room(area, block), capacity) &&
                block + used > (uintptr_t)map_get(ends, block))
                map_put(ends, block, (void *)(uintptr_t)(block + used));
        }
    }
}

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
        visit_pending(counter);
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
                        enum round round, const struct map *vector_ends)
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

    uint64_t used_end = class->is_element ? (uintptr_t)map_get(vector_ends, block) : 0;
    if (!used_end || (used_end - block) % class->size != 0)
        used_end = block + (is_alone_in_block(class, room) ? class->size : room);
    count_run(counter, area, class, block, used_end);
    return false;
}

static bool count_blocks(struct counter *counter, enum round round, const struct map *vector_ends)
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
                has_more |= count_block(counter, area, block, round, vector_ends);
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
                         ? ranges_hold(&counter->heap.unwalked, address)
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

enum heap_state count_objects(const struct memory *memory, struct classes *classes,
                              const struct count_options *options)
{
    struct counter counter = {.memory = memory,
                              .classes = classes,
                              .heap = {.starts = marks_new(memory), .freed = marks_new(memory)},
                              .hits = marks_new(memory),
                              .instances = options->instances};
    SCOPED(map_free) struct map vector_ends = {0};

    VECTOR_EACH (class, &classes->all)
        (*class)->tally = (struct tally){0};
    find_hits_and_blocks(&counter, options->threads);
    enum heap_state state =
        options->replaces_malloc || (!counter.heap.is_found && !options->has_shared_glibc)
            ? HEAP_FOREIGN
        : counter.heap.is_partial ? HEAP_PARTLY_WALKED
                                  : HEAP_WALKED;
    // A replaced operator new may take its memory from malloc, or from a pool of its own.
    bool trusts_malloc = state == HEAP_WALKED && !options->replaces_new;
    find_stacks(&counter);
    find_vectors_on_stacks(&counter, &vector_ends);
    visit_variables(&counter, options->biases);
    count_leaves(&counter, options->threads);
    for (enum round round = ROUND_OF_SINGLES; count_blocks(&counter, round, &vector_ends);)
        round++;
    if (trusts_malloc)
        visit_loose_objects(&counter);
    count_leftovers(&counter, trusts_malloc);
    visit_loose_objects(&counter);
    VECTOR_EACH (class, &classes->all)
        VECTOR_EACH (inert, &(*class)->inert_parts)
            inert->class->tally.instances += inert->count * (*class)->tally.visits;
    if (options->instances)
        VECTOR_SORT(options->instances, compare_instances);

    heap_free(&counter.heap);
    marks_free(&counter.hits);
    VECTOR_FREE(&counter.stacks);
    VECTOR_FREE(&counter.dead_stacks);
    VECTOR_FREE(&counter.too_deep);
    VECTOR_FREE(&counter.loose);
    return state;
}
