// What a pointer to a class without a vfptr leads to. Its type says less than it seems to: a `T *`
// can point to one T, to an array, to a member of something larger, to the header of something
// larger, or to memory that has been freed and used again. The size of malloc's block tells most of
// these apart, and the rest is not counted:
//
//   the block is what malloc gives for one T     one T, at once
//   ... but also for an extension of T           a candidate (see headers.h)
//   the block is larger                          an array (see arrays.c), a T with a flexible
//   array,
//                                                or else a candidate
//   the pointer leads into a block, or outside   one T, if nothing else explains those bytes
//
// All but the first wait until the better evidence has been used.
#include "live/census/counter.h"

#include "base/hash.h"
#include "live/census/headers.h"

// This is asked for each of millions of pointers, with few different answers.
static bool is_header_in(struct counter *counter, const struct class *class, uint64_t room)
{
    static const bool answers[] = {false, true};
    uint64_t key = hash_mix(class->number, room);
    const bool *answer = map_get(&counter->header_answers, key);

    if (!answer) {
        answer = &answers[may_be_header(counter->classes, class, room)];
        map_put(&counter->header_answers, key, answer);
    }
    return *answer;
}

static uint64_t size_of_target(const struct slot_type *pointer)
{
    return pointer->pointers > 1 ? WORD : pointer->class->size;
}

static struct slot_type type_of_target(const struct slot_type *pointer)
{
    return (struct slot_type){.class = pointer->class,
                              .size = size_of_target(pointer),
                              .pointers = pointer->pointers - 1};
}

// Whether a vfptr, or an earlier pointer, says that the block holds something else.
static bool has_rival(struct counter *counter, const struct area *area, const struct class *class,
                      uint64_t block)
{
    const struct class *rival = class_of_hit(counter, area, block);

    return !class->starts_with_vfptr &&
           (is_marked(counter->covered, word_number(area, block)) ||
            (rival && rival->size != UNKNOWN && block_fits(block_room(area, block), rival->size)));
}

void follow_pointer(struct counter *counter, struct slot slot, uint64_t target)
{
    struct class *class = slot.type.class;
    const struct area *area = target && target < KERNEL_ADDRESSES
                                  ? counter_area(counter, target, size_of_target(&slot.type))
                                  : NULL;
    if (!area)
        return;

    bool is_block = slot.type.pointers == 1 && starts_block(counter, area, target);
    uint64_t room = is_block ? block_room(area, target) : 0;
    if (is_block && has_rival(counter, area, class, target))
        return;
    if (room == room_for(class->size) && !is_header_in(counter, class, room)) {
        if (claim_block(counter, target, class->size))
            visit_slots(counter, type_of_target(&slot.type), target, 1);
    } else if (is_block || !is_marked(counter->covered, word_number(area, target))) {
        VECTOR_PUSH(&counter->deferred,
                    (struct deferred_pointer){slot, target,
                                              !range_holds(counter->untrusted, slot.address)});
    }
}

// A header's own pointers are good whatever it is the start of.
static void visit_header(struct counter *counter, const struct deferred_pointer *pointer)
{
    struct slot_type type = type_of_target(&pointer->slot.type);

    if (!pointer->is_trusted || !map_add(&counter->followed, pointer->target))
        return;
    VECTOR_PUSH(&counter->headers, (struct instance){type.class, pointer->target});
    counter->uncounted = (struct range){pointer->target, pointer->target + type.size};
    visit_slots(counter, type, pointer->target, 1);
    visit_too_deep(counter);
    counter->uncounted = (struct range){0};
}

// Its unused part can hold old pointers, unless its holder says that there is none.
static void visit_pointer_block(struct counter *counter, const struct area *area,
                                const struct deferred_pointer *pointer)
{
    bool is_stated = false;
    uint64_t block = pointer->target;
    uint64_t count = measure_pointer_array(counter, area, pointer, &is_stated);

    if (is_marked(counter->covered, word_number(area, block)) ||
        !claim_block(counter, block, count * WORD))
        return;
    if (!is_stated)
        counter->untrusted =
            (struct range){pointer->is_trusted ? block + WORD : block, block + count * WORD};
    visit_slots(counter, type_of_target(&pointer->slot.type), block, count);
    visit_too_deep(counter);
    counter->untrusted = (struct range){0};
}

// memalign keeps up to a chunk's worth behind a block, and a mapping is rounded up to pages.
static bool holds_just_one(const struct area *area, uint64_t block, uint64_t size)
{
    uint64_t room = block_room(area, block);

    return block_is_mapped(area, block)
               ? block_fits(room, size)
               : room - room_for(size) <= (block % MIN_CHUNK_SIZE ? CHUNK_ALIGN : MIN_CHUNK_SIZE);
}

static void visit_block(struct counter *counter, const struct area *area,
                        const struct deferred_pointer *pointer)
{
    const struct class *class = pointer->slot.type.class;
    uint64_t block = pointer->target;
    uint64_t room = block_room(area, block);
    bool is_open = is_open_ended(inputs_shapes(counter->classes->inputs), class->shape->record);
    bool is_stated = false;

    if (room < class->size || has_rival(counter, area, class, block) ||
        is_marked(counter->owned, word_number(area, block)))
        return;

    uint64_t count = is_open ? 1 : measure_array(counter, area, pointer, &is_stated);
    if (!is_stated && !count)
        count = holds_just_one(area, block, class->size);
    if ((!count && !is_stated) || is_header_in(counter, class, room))
        visit_header(counter, pointer);
    else if (claim_block(counter, block, is_open || is_stated ? room : count * class->size))
        visit_slots(counter, type_of_target(&pointer->slot.type), block, count);
}

// new[] puts a count before elements that have a destructor, in as many bytes as they align to.
static uint64_t count_behind_cookie(const struct counter *counter, const struct area *area,
                                    const struct class *class, uint64_t first)
{
    uint64_t block = first - MAX(highest_bit(class->shape->align), WORD);

    return block < first && starts_block(counter, area, block)
               ? array_cookie(area, block, first, class->size)
               : 0;
}

// A stack holds objects that have no variable, such as temporaries, but only a frame's own pointers
// can be relied on not to outlive them.
static bool may_lie_there(const struct counter *counter, const struct deferred_pointer *pointer)
{
    return !ranges_hold(&counter->dead_stacks, pointer->target) &&
           (!ranges_hold(&counter->stacks, pointer->target) ||
            pointer->slot.address >= KERNEL_ADDRESSES ||
            ranges_hold(&counter->stacks, pointer->slot.address));
}

static void visit_interior(struct counter *counter, const struct area *area,
                           const struct deferred_pointer *pointer)
{
    struct slot_type type = type_of_target(&pointer->slot.type);
    uint64_t target = pointer->target;
    uint64_t listed = type.pointers ? 0 : count_behind_cookie(counter, area, type.class, target);
    uint64_t size = MAX(listed, 1) * type.size;

    if ((!listed && !pointer->is_trusted) || !may_lie_there(counter, pointer) ||
        !area_holds(area, target, size) || any_is_marked(counter->covered, area, target, size) ||
        (size > WORD && any_is_marked(counter->heap.starts, area, target + WORD, size - WORD)))
        return;
    if (!listed && !type.pointers && is_header_in(counter, type.class, UNKNOWN)) {
        visit_header(counter, pointer);
        return;
    }
    mark_bytes(counter->covered, area, target, size);
    visit_slots(counter, type, target, MAX(listed, 1));
}

// The largest go first, so that a pointer to a member does not hide the object that holds it; and
// of two to one block, the one whose holder may know its length.
static int compare_deferred(const void *a, const void *b)
{
    const struct deferred_pointer *first = a;
    const struct deferred_pointer *second = b;
    int order = COMPARE(size_of_target(&second->slot.type), size_of_target(&first->slot.type));

    order = order ? order : COMPARE(first->target, second->target);
    order = order ? order : COMPARE(!first->slot.type.holder, !second->slot.type.holder);
    return order ? order : COMPARE(first->slot.address, second->slot.address);
}

void visit_deferred(struct counter *counter)
{
    while (counter->deferred.count) {
        AUTO(free) deferred_list round = counter->deferred;

        counter->deferred = (deferred_list){0};
        VECTOR_SORT(&round, compare_deferred);
        VECTOR_EACH (pointer, &round) {
            const struct area *area = counter_area(counter, pointer->target, 1);

            if (!starts_block(counter, area, pointer->target))
                visit_interior(counter, area, pointer);
            else if (pointer->slot.type.pointers > 1)
                visit_pointer_block(counter, area, pointer);
            else
                visit_block(counter, area, pointer);
            visit_too_deep(counter);
        }
    }
}

void tally_headers(struct counter *counter)
{
    VECTOR_EACH (header, &counter->headers) {
        const struct area *area = counter_area(counter, header->address, 1);

        if (!is_marked(counter->covered, word_number(area, header->address)))
            counter->classes->all.items[header->class->number]->tally.candidates++;
    }
}
