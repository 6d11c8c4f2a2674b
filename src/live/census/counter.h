// The state of one count, shared by the files of this folder.
//
// A *hit* is a word that holds the vfptr of a complete object. It is counted, and unmarked, when
// something places an object there; the hits that are left over are the candidates.
#pragma once

#include "live/census/count.h"
#include "live/census/heap.h"

struct slot {
    struct slot_type type;
    uint64_t address;
};

// A pointer that does not show what it leads to until more is known.
struct deferred_pointer {
    struct slot slot;
    uint64_t target;
    bool is_trusted;
};

typedef VECTOR(struct deferred_pointer) deferred_list;

struct counter {
    const struct memory *memory;
    struct classes *classes;
    struct heap heap;
    struct marks hits;
    struct marks covered; // words that are free, or part of an object that has been counted
    struct marks owned;   // the starts of the blocks that a typed pointer accounts for
    bool knows_blocks;    // objects are in blocks of glibc's malloc
    bool may_have_pools;  // ... but a block can hold what another allocator has freed
    range_list stacks, dead_stacks;
    struct map vector_ends;   // see find_vectors_on_stacks
    instance_list *instances; // NULL unless they are wanted

    // Of the variable or header that is being visited.
    struct range uncounted; // its pointers are followed, but it may be no object itself
    struct range untrusted; // its pointers may be old bytes
    struct range typed;     // the compiler vouches for its type, even if it has stored no vfptr

    VECTOR(struct slot) too_deep; // to visit once the C stack has unwound
    deferred_list deferred;
    instance_list headers; // pointed to, but perhaps only the start of something larger
    struct map followed;   // their addresses
    struct map header_answers;
    unsigned depth;

    const struct area *last_area;
};

static inline const struct area *counter_area(struct counter *counter, uint64_t address,
                                              uint64_t size)
{
    if (!counter->last_area || !area_holds(counter->last_area, address, MAX(size, 1)))
        counter->last_area = memory_area_at(counter->memory, address);
    return counter->last_area && area_holds(counter->last_area, address, size) ? counter->last_area
                                                                               : NULL;
}

// The class whose vfptr is at `address`, if that is a hit that has not been counted; else NULL.
static inline struct class *class_of_hit(struct counter *counter, const struct area *area,
                                         uint64_t address)
{
    return address % WORD == 0 && is_marked(counter->hits, word_number(area, address))
               ? class_of_vfptr(counter->classes, area_word(area, address))
               : NULL;
}

// hits.c: sets the marks, and plans the classes that have hits.
void find_hits_and_blocks(struct counter *counter, unsigned threads);

// Counts the blocks that hold just one object, of a class that leads nowhere.
void count_leaves(struct counter *counter, unsigned threads);

// roots.c
void find_stacks(struct counter *counter, const struct stacks *stacks);
void find_vectors_on_stacks(struct counter *counter);

// The globals, and the objects on the stacks that are known to be constructed.
void visit_variables(struct counter *counter, const uint64_t *biases, const stack_root_list *roots);

// The other variables of the stacks, which may be left over from an earlier call.
void visit_doubtful_variables(struct counter *counter, const stack_root_list *roots);

// Before anything is visited; and then once it has passed.
struct error *check_user_root(struct counter *counter, const struct user_root *root) MUST_CHECK;
void visit_user_root(struct counter *counter, const struct user_root *root);

// visit.c: counts what `count` slots in a row hold, and all that those lead to.
void visit_slots(struct counter *counter, struct slot_type type, uint64_t address, uint64_t count);

// The same for those of the slots that nothing has covered yet, which are then covered.
void visit_uncovered_slots(struct counter *counter, const struct area *area, struct slot_type type,
                           uint64_t address, uint64_t count);

// The same for one object of a planned class, which lies in `area`.
void visit_object(struct counter *counter, const struct area *area, struct class *class,
                  uint64_t address, bool is_counted);
void visit_too_deep(struct counter *counter);

// Takes over the first `size` bytes of a block. Returns false if it is free or has an owner.
bool claim_block(struct counter *counter, uint64_t address, uint64_t size);

// pointers.c: visits what the pointer in a slot leads to, now or in visit_deferred.
void follow_pointer(struct counter *counter, struct slot slot, uint64_t target);
void visit_deferred(struct counter *counter);

// Makes candidates of the headers that nothing larger has turned out to start with.
void tally_headers(struct counter *counter);

// arrays.c: how many objects of the pointer's class the block at its target holds beyond doubt; 0
// if it may be no array. `is_stated` tells that the pointer's holder gives that length.
uint64_t measure_array(struct counter *counter, const struct area *area,
                       const struct deferred_pointer *pointer, bool *is_stated);

// The same for a block of pointers, of which some may be unused.
uint64_t measure_pointer_array(struct counter *counter, const struct area *area,
                               const struct deferred_pointer *pointer, bool *is_stated);

static inline bool starts_block(const struct counter *counter, const struct area *area,
                                uint64_t address)
{
    return address % WORD == 0 && address >= area->start &&
           is_marked(counter->heap.starts, word_number(area, address));
}

// Whether a block with this much room is what malloc gives for `size` bytes.
static inline bool block_fits(uint64_t room, uint64_t size)
{
    enum {
        MAX_SPARE = 3 * CHUNK_ALIGN - 1, // rounding, and a remainder too small to split off
        LARGE_BLOCK = 64 << 10,
    };

    return size <= room &&
           room - size <= (size < LARGE_BLOCK ? MAX_SPARE : MIN_PAGE_SIZE + MAX_SPARE);
}

// The count that new[] has put before the elements of a block; 0 if there is none that fits.
static inline uint64_t array_cookie(const struct area *area, uint64_t block, uint64_t first,
                                    uint64_t size)
{
    uint64_t room = block_room(area, block);
    uint64_t count = room > first - block ? area_word(area, first - WORD) : 0;

    return count && count <= room / size && block_fits(room, first - block + count * size) ? count
                                                                                           : 0;
}

// The spare room after a small object can hold an old vfptr. It is no second element if the class
// is in no vector, and new[] would have put a count first.
static inline bool is_alone_in_block(const struct class *class, uint64_t room)
{
    return !class->is_element & (room - class->size < UINT64_C(2) * CHUNK_ALIGN) &
           (class->has_virtual_destructor | (room - class->size < class->size));
}
