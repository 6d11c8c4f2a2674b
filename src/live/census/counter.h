// The state of one count, shared by the files of this folder.
//
// A *hit* is a word that holds the vfptr of a complete object. It is counted, and unmarked, when
// something places an object there; the hits that are left over are the candidates.
#pragma once

#include "live/census/count.h"
#include "live/census/heap.h"

struct pending {
    struct content content;
    uint64_t address;
};

typedef VECTOR(struct pending) pending_list;

struct counter {
    const struct memory *memory;
    struct classes *classes;
    struct heap heap; // its `starts` lose the blocks that a type accounts for
    struct marks hits;
    struct marks covered; // words that are free, or part of an object that has been counted
    range_list stacks, dead_stacks;
    instance_list *instances; // NULL unless they are wanted

    pending_list too_deep; // places to visit once the stack has unwound
    pending_list loose;    // objects that only a pointer into some larger block speaks for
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

// visit.c: counts what `count` typed places in a row hold, and all that those lead to.
void visit_places(struct counter *counter, struct content content, uint64_t address,
                  uint64_t count);

// The same for one object of a planned class, which lies in `area`.
void visit_object(struct counter *counter, const struct area *area, struct class *class,
                  uint64_t address, bool is_counted);
void visit_pending(struct counter *counter);
void visit_loose_objects(struct counter *counter);

// The count that new[] has put before the elements of a block; 0 if there is none that fits.
uint64_t array_cookie(const struct area *area, uint64_t block, uint64_t first, uint64_t size);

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

// The spare room after a small object can hold an old vfptr. It is no second element if the class
// is in no vector, and new[] would have put a count first.
static inline bool is_alone_in_block(const struct class *class, uint64_t room)
{
    return !class->is_element & (room - class->size < UINT64_C(2) * CHUNK_ALIGN) &
           (class->has_virtual_destructor | (room - class->size < class->size));
}
