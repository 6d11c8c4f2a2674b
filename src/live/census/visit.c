// Counts objects where a type places them, and follows what they hold.
#include "live/census/counter.h"

enum {
    MAX_VISIT_DEPTH = 200,
    DEQUE_BLOCK = 512,
    LIBCXX_DEQUE_BLOCK = 4096,
    MIN_IN_LIBCXX_BLOCK = 16,
};

static void visit_fields(struct counter *counter, const struct class *class, uint64_t object);

bool claim_block(struct counter *counter, uint64_t address, uint64_t size)
{
    const struct area *area = size ? counter_area(counter, address, size) : NULL;
    if (!area)
        return false;

    // A block that was counted by the vfptr at its start is covered, but has no owner yet.
    uint64_t word = word_number(area, address);
    if (starts_block(counter, area, address) && !is_marked(counter->owned, word)
            ? size > block_room(area, address)
            : is_marked(counter->covered, word))
        return false;
    mark(counter->owned, word);
    mark_bytes(counter->covered, area, address, size);
    return true;
}

static void visit_vector(struct counter *counter, const struct class_field *field, uint64_t at)
{
    uint64_t start = memory_word(counter->memory, at);
    uint64_t used = memory_word(counter->memory, at + WORD) - start;
    uint64_t end = memory_word(counter->memory, at + CHUNK_HEADER);
    bool lacks_end = at >= KERNEL_ADDRESSES && !end; // an optimizer keeps only what it needs
    uint64_t capacity = lacks_end ? used : end - start;
    const struct area *area = start && capacity ? counter_area(counter, start, capacity) : NULL;
    const struct class *class = field->type.class;

    if (!area || used > capacity)
        return;
    if (counter->knows_blocks && range_holds(counter->uncounted, at) &&
        starts_block(counter, area, start) && !lacks_end &&
        !block_fits(block_room(area, start), capacity))
        return;

    // A pointer to one element may have been met first. A vfptr is counted only once anyway.
    bool was_entered = class && !field->type.pointers && !class->starts_with_vfptr && used &&
                       any_is_marked(counter->covered, area, start, used);
    if (was_entered && starts_block(counter, area, start) && used % field->type.size == 0)
        visit_uncovered_slots(counter, area, field->type, start, used / field->type.size);
    if (claim_block(counter, start, capacity) && class && !was_entered &&
        used % field->type.size == 0)
        visit_slots(counter, field->type, start, used / field->type.size);
}

// Text never starts with a vfptr, so a block that does has been freed and used again.
static void visit_buffer(struct counter *counter, const struct class_field *field, uint64_t object)
{
    uint64_t block = memory_word(counter->memory, object + field->offset);
    const struct area *area = counter_area(counter, block, WORD);

    if (area && starts_block(counter, area, block) && !class_of_hit(counter, area, block) &&
        !is_marked(counter->covered, word_number(area, block)) &&
        (!field->guard.size || (memory_word(counter->memory, object + field->guard.offset) & 1)))
        claim_block(counter, block, block_room(area, block));
}

// A ring comes back to the container, which is covered, and so ends like a chain.
static void visit_nodes(struct counter *counter, const struct class_field *field, uint64_t at)
{
    SCOPED_VECTOR(uint64_t) waiting = {0};

    for (uint64_t node = memory_word(counter->memory, at); node || waiting.count;) {
        node = node ? node : waiting.items[--waiting.count];
        if (!node || node == at ||
            !claim_block(counter, node, field->value_at + field->type.size)) {
            node = 0;
            continue;
        }
        visit_slots(counter, field->type, node + field->value_at, 1);
        if (field->kind == FIELD_TREE)
            VECTOR_PUSH(&waiting, memory_word(counter->memory, node + field->links + WORD));
        node = memory_word(counter->memory, node + field->links);
    }
}

// `map` is the address of the first pointer to a block. The elements are numbered across blocks.
static void visit_blocks(struct counter *counter, const struct class_field *field, uint64_t map,
                         uint64_t map_end, uint64_t per_block, struct range used)
{
    for (uint64_t first = 0; map < map_end; map += WORD, first += per_block) {
        uint64_t block = memory_word(counter->memory, map);
        uint64_t from = MAX(used.start, first);
        uint64_t to = MIN(used.end, first + per_block);

        if (!claim_block(counter, block, per_block * field->type.size))
            return;
        if (from < to)
            visit_slots(counter, field->type, block + (from - first) * field->type.size, to - from);
    }
}

static void visit_deque(struct counter *counter, const struct class_field *field, uint64_t at)
{
    uint64_t size = field->type.size;
    uint64_t words[8];

    for (uint64_t i = 0; i < ARRAY_LENGTH(words); i++)
        words[i] = memory_word(counter->memory, at + i * WORD);
    if (field->kind == FIELD_BLOCKS) { // the map's first, begin, end and capacity; start; size
        visit_blocks(counter, field, words[1], words[2],
                     MAX(LIBCXX_DEQUE_BLOCK / size, MIN_IN_LIBCXX_BLOCK),
                     (struct range){words[4], words[4] + words[5]});
        return;
    }

    // Each iterator has its element, its block's start and end, and its place in the map.
    uint64_t per_block = MAX(DEQUE_BLOCK / size, 1);
    visit_blocks(
        counter, field, words[3], words[7] + WORD, per_block,
        (struct range){(words[0] - words[1]) / size,
                       (words[7] - words[3]) / WORD * per_block + (words[4] - words[5]) / size});
}

static bool guard_holds(const struct counter *counter, const struct class_field *field,
                        uint64_t object)
{
    uint64_t bits;

    if (!memory_read(counter->memory, object + field->guard.offset, (unsigned)field->guard.size,
                     &bits))
        return false;

    int64_t value = sign_extend(bits, (unsigned)field->guard.size);
    return value >= field->guard.min && value <= field->guard.max;
}

// Its vfptr is another's before it is constructed, and after it is destroyed. An optimizer stores
// none in a local object whose virtual functions it can call without.
static void visit_polymorphic(struct counter *counter, const struct area *area, struct class *class,
                              uint64_t address)
{
    const struct class *found = class_of_hit(counter, area, address);

    if (found && (found->name == class->name || found == class->folded_into)) {
        visit_object(counter, area, class, address, true);
    } else if (range_holds(counter->typed, address) &&
               !class_of_vfptr(counter->classes, area_word(area, address))) {
        class->tally.is_incomplete = true;
        visit_fields(counter, class, address);
    }
}

static void visit_array(struct counter *counter, struct slot_type type, uint64_t address,
                        uint64_t count, bool is_counted)
{
    uint64_t size;
    const struct area *area = __builtin_mul_overflow(count, type.size, &size)
                                  ? NULL
                                  : counter_area(counter, address, size);
    struct class *class = type.class;

    if (!area || !class || (type.pointers ? type.size < WORD : class->size > type.size))
        return;
    class_plan(counter->classes, class);
    for (; count > 0; count--, address += type.size)
        if (type.pointers)
            follow_pointer(counter, (struct slot){type, address}, area_word(area, address));
        else if (class->is_polymorphic && type.size >= WORD)
            visit_polymorphic(counter, area, class, address);
        else if (range_holds(counter->uncounted, address))
            visit_fields(counter, class, address);
        else
            visit_object(counter, area, class, address, is_counted);
}

static void visit_field(struct counter *counter, const struct class_field *field, uint64_t object)
{
    uint64_t at = object + field->offset;

    switch (field->kind) {
    case FIELD_ARRAY:
        visit_array(counter, field->type, at, field->count,
                    !field->is_inside_system_type || !field->type.class->is_system);
        break;
    case FIELD_VECTOR:
        visit_vector(counter, field, at);
        break;
    case FIELD_LIST:
    case FIELD_TREE:
        visit_nodes(counter, field, at);
        break;
    case FIELD_DEQUE:
    case FIELD_BLOCKS:
        visit_deque(counter, field, at);
        break;
    case FIELD_BUFFER:
        visit_buffer(counter, field, object);
        break;
    case FIELD_OPTIONAL:
        if (guard_holds(counter, field, object))
            visit_slots(counter, field->type, at, 1);
    }
}

static void visit_fields(struct counter *counter, const struct class *class, uint64_t object)
{
    VECTOR_EACH (field, &class->fields)
        visit_field(counter, field, object);
}

void visit_object(struct counter *counter, const struct area *area, struct class *class,
                  uint64_t address, bool is_counted)
{
    if (class->is_polymorphic)
        unmark(counter->hits, word_number(area, address));
    class->tally.instances += is_counted;
    class->tally.visits++;
    if (is_counted && counter->instances && class->selected_bases.count)
        VECTOR_PUSH(counter->instances, (struct instance){class, address});
    visit_fields(counter, class, address);
}

// A linked list can be millions long.
void visit_slots(struct counter *counter, struct slot_type type, uint64_t address, uint64_t count)
{
    if (counter->depth < MAX_VISIT_DEPTH) {
        counter->depth++;
        visit_array(counter, type, address, count, true);
        counter->depth--;
        return;
    }
    for (; count > 0; count--, address += type.size)
        VECTOR_PUSH(&counter->too_deep, (struct slot){type, address});
}

void visit_uncovered_slots(struct counter *counter, const struct area *area, struct slot_type type,
                           uint64_t address, uint64_t count)
{
    for (uint64_t i = 0; i < count; i++)
        if (!any_is_marked(counter->covered, area, address + i * type.size, type.size))
            VECTOR_PUSH(&counter->too_deep, (struct slot){type, address + i * type.size});
    mark_bytes(counter->covered, area, address, count * type.size);
}

void visit_too_deep(struct counter *counter)
{
    while (counter->too_deep.count) {
        struct slot next = counter->too_deep.items[--counter->too_deep.count];

        visit_slots(counter, next.type, next.address, 1);
    }
}
