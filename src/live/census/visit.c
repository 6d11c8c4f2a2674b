// Counts objects where a type places them, and follows what they hold.
#include "live/census/counter.h"

enum {
    MAX_VISIT_DEPTH = 200,
    DEQUE_BLOCK = 512,
    LIBCXX_DEQUE_BLOCK = 4096,
    MIN_IN_LIBCXX_BLOCK = 16,
};

uint64_t array_cookie(const struct area *area, uint64_t block, uint64_t first, uint64_t size)
{
    uint64_t room = block_room(area, block);
    uint64_t count = room > first - block ? area_word(area, first - WORD) : 0;

    return count && count <= room / size && block_fits(room, first - block + count * size) ? count
                                                                                           : 0;
}

// Takes over a block that a container owns. Returns false if it is free or has an owner.
static bool claim(struct counter *counter, uint64_t address, uint64_t size)
{
    const struct area *area = size ? counter_area(counter, address, size) : NULL;
    if (!area)
        return false;

    // A block that was counted by the vfptr at its start is still among the starts.
    uint64_t word = word_number(area, address);
    if (is_marked(counter->heap.starts, word) ? size > block_room(area, address)
                                              : is_marked(counter->covered, word))
        return false;
    unmark(counter->heap.starts, word);
    mark_bytes(counter->covered, area, address, size);
    return true;
}

static bool claim_whole_block(struct counter *counter, const struct area *area, struct class *class,
                              uint64_t address)
{
    const struct class *rival = class_of_hit(counter, area, address);
    uint64_t room = block_room(area, address);
    bool is_taken = is_marked(counter->covered, word_number(area, address)) ||
                    (rival && rival->size != UNKNOWN && block_fits(room, rival->size));

    return block_fits(room, class->size) && (!is_taken || class->starts_with_vfptr) &&
           claim(counter, address, class->size);
}

// A pointer to a block of just the object's size is believed at once. Others wait, since they may
// lead into an object that is yet to be found.
static void follow_pointer(struct counter *counter, struct content content, uint64_t address)
{
    struct content target = {content.class, content.pointers > 1 ? WORD : content.class->size,
                             content.pointers - 1};
    const struct area *area = address ? counter_area(counter, address, target.size) : NULL;
    if (!area)
        return;

    uint64_t word = word_number(area, address);
    class_plan(counter->classes, content.class);
    if (!target.pointers && address % WORD == 0 && is_marked(counter->heap.starts, word) &&
        claim_whole_block(counter, area, content.class, address))
        visit_places(counter, target, address, 1);
    else if (!is_marked(counter->covered, word))
        VECTOR_PUSH(&counter->loose, (struct pending){target, address});
}

static void visit_vector(struct counter *counter, const struct object_region *part, uint64_t at)
{
    uint64_t start = memory_word(counter->memory, at);
    uint64_t used = memory_word(counter->memory, at + WORD) - start;
    uint64_t capacity = memory_word(counter->memory, at + CHUNK_HEADER) - start;

    if (used <= capacity && claim(counter, start, capacity) && part->content.class &&
        used % part->content.size == 0)
        visit_places(counter, part->content, start, used / part->content.size);
}

// A ring comes back to the container, which is covered, and so ends like a chain.
static void visit_nodes(struct counter *counter, const struct object_region *part, uint64_t at)
{
    SCOPED_VECTOR(uint64_t) waiting = {0};

    for (uint64_t node = memory_word(counter->memory, at); node || waiting.count;) {
        node = node ? node : waiting.items[--waiting.count];
        if (!node || node == at || !claim(counter, node, part->value_at + part->content.size)) {
            node = 0;
            continue;
        }
        visit_places(counter, part->content, node + part->value_at, 1);
        if (part->kind == PART_TREE)
            VECTOR_PUSH(&waiting, memory_word(counter->memory, node + part->links + WORD));
        node = memory_word(counter->memory, node + part->links);
    }
}

// `map` is the address of the first pointer to a block. The elements are numbered across blocks.
static void visit_blocks(struct counter *counter, const struct object_region *part, uint64_t map,
                         uint64_t map_end, uint64_t per_block, struct range used)
{
    for (uint64_t first = 0; map < map_end; map += WORD, first += per_block) {
        uint64_t block = memory_word(counter->memory, map);
        uint64_t from = MAX(used.start, first);
        uint64_t to = MIN(used.end, first + per_block);

        if (!claim(counter, block, per_block * part->content.size))
            return;
        if (from < to)
            visit_places(counter, part->content, block + (from - first) * part->content.size,
                         to - from);
    }
}

static void visit_deque(struct counter *counter, const struct object_region *part, uint64_t at)
{
    uint64_t size = part->content.size;
    uint64_t words[8];

    for (uint64_t i = 0; i < ARRAY_LENGTH(words); i++)
        words[i] = memory_word(counter->memory, at + i * WORD);
    if (part->kind == PART_BLOCKS) { // the map's first, begin, end and capacity; start; size
        visit_blocks(counter, part, words[1], words[2],
                     MAX(LIBCXX_DEQUE_BLOCK / size, MIN_IN_LIBCXX_BLOCK),
                     (struct range){words[4], words[4] + words[5]});
        return;
    }

    // Each iterator has its element, its block's start and end, and its place in the map.
    uint64_t per_block = MAX(DEQUE_BLOCK / size, 1);
    visit_blocks(
        counter, part, words[3], words[7] + WORD, per_block,
        (struct range){(words[0] - words[1]) / size,
                       (words[7] - words[3]) / WORD * per_block + (words[4] - words[5]) / size});
}

static bool guard_holds(const struct counter *counter, const struct object_region *part,
                        uint64_t object)
{
    uint64_t bits;

    if (!memory_read(counter->memory, object + part->guard.offset, (unsigned)part->guard.size,
                     &bits))
        return false;

    int64_t value = sign_extend(bits, (unsigned)part->guard.size);
    return value >= part->guard.least && value <= part->guard.most;
}

static void visit_array(struct counter *counter, struct content content, uint64_t address,
                        uint64_t count, bool is_counted)
{
    uint64_t size;
    const struct area *area = __builtin_mul_overflow(count, content.size, &size)
                                  ? NULL
                                  : counter_area(counter, address, size);
    struct class *class = content.class;

    if (!area || (!content.pointers && class->size > content.size))
        return;
    class_plan(counter->classes, class);
    for (; count > 0; count--, address += content.size) {
        if (content.pointers) {
            follow_pointer(counter, content, area_word(area, address));
        } else if (!class->is_polymorphic) {
            visit_object(counter, area, class, address, is_counted);
        } else {
            // Its vfptr is another's before it is constructed, and after it is destroyed.
            struct class *found = class_of_hit(counter, area, address);

            if (found && found->name == class->name)
                visit_object(counter, area, class, address, true);
        }
    }
}

static void visit_part(struct counter *counter, const struct object_region *part, uint64_t object)
{
    uint64_t at = object + part->offset;

    switch (part->kind) {
    case PART_ARRAY:
        visit_array(counter, part->content, at, part->count,
                    !part->is_inside_system_type || !part->content.class->is_system);
        break;
    case PART_VECTOR:
        visit_vector(counter, part, at);
        break;
    case PART_LIST:
    case PART_TREE:
        visit_nodes(counter, part, at);
        break;
    case PART_DEQUE:
    case PART_BLOCKS:
        visit_deque(counter, part, at);
        break;
    case PART_OPTIONAL:
        if (guard_holds(counter, part, object))
            visit_places(counter, part->content, at, 1);
    }
}

void visit_object(struct counter *counter, const struct area *area, struct class *class,
                  uint64_t address, bool is_counted)
{
    if (class->is_polymorphic)
        unmark(counter->hits, word_number(area, address));
    class->tally.instances += is_counted;
    class->tally.visits++;
    if (is_counted && counter->instances && class->views.count)
        VECTOR_PUSH(counter->instances, (struct instance){class, address});
    VECTOR_EACH (part, &class->parts)
        visit_part(counter, part, address);
}

// A linked list can be millions long.
void visit_places(struct counter *counter, struct content content, uint64_t address, uint64_t count)
{
    if (counter->depth < MAX_VISIT_DEPTH) {
        counter->depth++;
        visit_array(counter, content, address, count, true);
        counter->depth--;
        return;
    }
    for (; count > 0; count--, address += content.size)
        VECTOR_PUSH(&counter->too_deep, (struct pending){content, address});
}

void visit_pending(struct counter *counter)
{
    while (counter->too_deep.count) {
        struct pending next = counter->too_deep.items[--counter->too_deep.count];

        visit_places(counter, next.content, next.address, 1);
    }
}

static int compare_largest_first(const void *a, const void *b)
{
    const struct pending *first = a;
    const struct pending *second = b;
    int by_size = COMPARE(second->content.size, first->content.size);

    return by_size ? by_size : COMPARE(first->address, second->address);
}

static void visit_loose_object(struct counter *counter, const struct pending *object)
{
    const struct area *area = counter_area(counter, object->address, object->content.size);
    uint64_t block = object->address - WORD;
    uint64_t count = 1;

    if (ranges_hold(&counter->stacks, object->address) ||
        ranges_hold(&counter->dead_stacks, object->address))
        return;
    if (block >= area->start && is_marked(counter->heap.starts, word_number(area, block)))
        count = MAX(array_cookie(area, block, object->address, object->content.size), 1);
    if (any_is_marked(counter->covered, area, object->address, count * object->content.size) ||
        any_is_marked(counter->heap.starts, area, object->address + WORD,
                      MAX(count * object->content.size, WORD + 1) - WORD))
        return;
    mark_bytes(counter->covered, area, object->address, count * object->content.size);
    visit_places(counter, object->content, object->address, count);
    visit_pending(counter);
}

// The largest go first, so that a pointer to a member does not hide the object that holds it.
void visit_loose_objects(struct counter *counter)
{
    while (counter->loose.count) {
        AUTO(free) pending_list round = counter->loose;

        counter->loose = (pending_list){0};
        VECTOR_SORT(&round, compare_largest_first);
        VECTOR_EACH (object, &round)
            visit_loose_object(counter, object);
    }
}
