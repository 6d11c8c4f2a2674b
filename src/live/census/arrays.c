// How many objects a block holds, where a pointer to its start has only the type of the first.
//
//   struct list { struct item *items; size_t count, capacity; };
//
// malloc rounds a request up by less than 16 bytes, so a block's size gives that of an array almost
// exactly. But a block of the right size can be something else, and an array can have spare room.
// A count is a lower bound, so every doubt lowers it:
//
//   - The size must be one that malloc gives for some number of elements.
//   - Where the pointer is a member, no length in a member beside it may be smaller.
//   - Without such a length, zeroes at the end are taken to be unused.
//   - Each element must look like one.
#include "live/census/counter.h"

#include "layout/extent.h"

enum {
    MAX_CHECKS = 16,
    MAX_CHECK_DEPTH = 8,
};

// What a block's size allows.
struct length_range {
    uint64_t certain;  // the fewest elements for which malloc can give this block
    uint64_t probable; // the most that are believed, if they have been written to
    uint64_t possible;
};

// The fewest elements for which malloc looks for this much room, or more.
static uint64_t fewest_that_need(uint64_t room, uint64_t size)
{
    return room <= room_for(1) ? 1 : (room - CHUNK_ALIGN) / size + 1;
}

static struct length_range lengths_by_size(const struct area *area, uint64_t block, uint64_t size)
{
    uint64_t room = block_room(area, block);
    uint64_t possible = room / size;

    if (block_is_mapped(area, block)) // fresh from the kernel, and so zero where it is unused
        return (struct length_range){(room - MIN(room, MIN_PAGE_SIZE + MIN_CHUNK_SIZE)) / size + 1,
                                     possible, possible};

    uint64_t exact = fewest_that_need(room, size);
    uint64_t roomy = fewest_that_need(room - CHUNK_ALIGN, size);
    // A free chunk that was handed out whole still ends in its size, unless that was overwritten.
    bool was_whole = area_word(area, block + room - WORD) == room + WORD;
    uint64_t certain = room_for(roomy * size) + CHUNK_ALIGN == room ? roomy : exact;
    return (struct length_range){certain,
                                 exact > possible ? 0
                                 : was_whole      ? certain
                                                  : exact,
                                 possible};
}

static bool name_has_any(const char *name, const char *const *words)
{
    for (; *words; words++)
        if (strcasestr(name, *words))
            return true;
    return false;
}

// What the integers beside a pointer say.
struct stated_lengths {
    uint64_t smallest; // of the lengths that the block has room for; or UNKNOWN
    uint64_t matching; // one that accounts for the whole block; or UNKNOWN
    bool has_capacity;
};

static void note_length(struct stated_lengths *lengths, struct length_range range, uint64_t value)
{
    if (value > range.possible)
        return;
    lengths->smallest = MIN(lengths->smallest, value);
    if (value >= range.certain)
        lengths->matching = MIN(lengths->matching, value);
}

// "size" is the length in one struct and the capacity in another, so it counts only by itself.
static struct stated_lengths read_lengths(struct counter *counter, const struct slot *slot,
                                          struct length_range range)
{
    static const char *const of_capacity[] = {"cap", "alloc", "max", "reserv", "avail", NULL};
    static const char *const of_length[] = {"count", "cnt",  "len", "num",
                                            "use",   "fill", "top", NULL};
    const struct record *holder = slot->type.holder;
    struct stated_lengths lengths = {UNKNOWN, UNKNOWN, false};
    struct stated_lengths sizes = lengths;

    ARRAY_EACH (member, holder ? holder->members : NULL, holder->member_count) {
        const struct type *type = alias_target(member->type);
        uint64_t value;

        if (!member->name || type->kind != TYPE_SCALAR || type->scalar > SCALAR_UNSIGNED ||
            member->bit_size || type->stated_size > WORD ||
            !memory_read(counter->memory,
                         slot->address - slot->type.offset_in_holder + member->bit_offset / 8,
                         (unsigned)type->stated_size, &value))
            continue;
        if (name_has_any(member->name, of_capacity))
            lengths.has_capacity = true;
        else if (name_has_any(member->name, of_length) || member->name[0] == 'n')
            note_length(&lengths, range, value);
        else if (strcasestr(member->name, "size"))
            note_length(&sizes, range, value);
    }
    sizes.has_capacity = lengths.has_capacity;
    return lengths.smallest != UNKNOWN ? lengths : sizes;
}

// A member that not every value suits.
struct value_check {
    uint64_t offset;
    bool is_pointer; // or else a bool
};

typedef VECTOR(struct value_check) value_checks;

static void list_checks(struct shapes *shapes, const struct shape *shape, uint64_t offset,
                        unsigned depth, value_checks *checks)
{
    if (!shape || shape->record->kind == RECORD_UNION || depth == MAX_CHECK_DEPTH)
        return;
    for (uint32_t i = 0; i < shape->record->base_count; i++)
        if (!shape->record->bases[i].is_virtual)
            list_checks(shapes, shape->bases[i].shape, offset + shape->record->bases[i].offset,
                        depth + 1, checks);
    ARRAY_EACH (member, shape->record->members, shape->record->member_count) {
        const struct type *type = type_bare(member->type);
        uint64_t at = offset + member->bit_offset / 8;

        if (member->bit_size || checks->count >= MAX_CHECKS)
            continue;
        if (type_is_pointer(type) || (type->kind == TYPE_SCALAR && type->scalar == SCALAR_BOOLEAN))
            VECTOR_PUSH(checks, (struct value_check){at, type_is_pointer(type)});
        list_checks(shapes, shape_of_type(shapes, type), at, depth + 1, checks);
    }
}

static bool may_be_pointer(struct counter *counter, uint64_t word)
{
    return !word || counter_area(counter, word, 0) || memory_mapping_at(counter->memory, word);
}

static bool look_like_elements(struct counter *counter, const struct class *class, uint64_t block,
                               uint64_t count)
{
    AUTO(free) value_checks checks = {0};

    list_checks(inputs_shapes(counter->classes->inputs), class->shape, 0, 0, &checks);
    VECTOR_EACH (check, &checks)
        for (uint64_t i = 0, value; i < count; i++)
            if (!memory_read(counter->memory, block + i * class->size + check->offset,
                             check->is_pointer ? WORD : 1, &value) ||
                (check->is_pointer ? !may_be_pointer(counter, value) : value > 1))
                return false;
    return true;
}

// How many elements there are up to the last that is not all zero.
static uint64_t count_written(const struct area *area, uint64_t block, uint64_t size,
                              uint64_t count)
{
    const uint8_t *bytes = area->bytes + (block - area->start);
    uint64_t length = count * size;

    while (length > 0 && bytes[length - 1] == 0)
        length--;
    return (length + size - 1) / size;
}

uint64_t measure_array(struct counter *counter, const struct area *area,
                       const struct deferred_pointer *pointer, bool *is_stated)
{
    const struct class *class = pointer->slot.type.class;
    uint64_t block = pointer->target;
    struct length_range range = lengths_by_size(area, block, class->size);
    struct stated_lengths stated = read_lengths(counter, &pointer->slot, range);
    uint64_t vector_end = (uintptr_t)map_get(&counter->vector_ends, block);

    if (range.possible < 2)
        return 0;

    uint64_t length = stated.has_capacity ? stated.smallest : stated.matching;
    if (length != UNKNOWN && (stated.has_capacity ? range.probable : length) > 1) {
        *is_stated = look_like_elements(counter, class, block, length);
        return *is_stated ? length : 0;
    }
    if (stated.has_capacity || range.probable < 2)
        return 0;

    uint64_t written = count_written(area, block, class->size, range.probable);
    uint64_t count = MIN(written ? written : range.certain, stated.smallest);
    if (vector_end && class->is_element)
        count = MIN(count, (vector_end - block) / class->size);
    return count > 1 && look_like_elements(counter, class, block, count) ? count : 0;
}

uint64_t measure_pointer_array(struct counter *counter, const struct area *area,
                               const struct deferred_pointer *pointer, bool *is_stated)
{
    struct length_range range = lengths_by_size(area, pointer->target, WORD);
    struct stated_lengths stated = read_lengths(counter, &pointer->slot, range);
    uint64_t count = 1;

    // A hash table's length is that of its entries, which lie all over the block.
    *is_stated = !stated.has_capacity && stated.matching != UNKNOWN;
    if (*is_stated)
        return stated.matching;
    while (count < range.possible &&
           may_be_pointer(counter, area_word(area, pointer->target + count * WORD)))
        count++;
    return count;
}
