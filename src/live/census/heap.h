// Which blocks glibc's malloc has handed out. A freed object keeps its vfptr, so without this a
// census would count the dead along with the living.
//
// malloc cuts its memory into *chunks* that follow each other without a gap. Each starts with its
// size, so they can be walked from the first to the last (see malloc/malloc.c in glibc):
//
//            chunk A, in use              chunk B, free                   chunk C
//   ... | size 48, P | block ...... | size 32, P | fd | bk | 32 | size 64, - | block ...
//                    ^ what malloc returned                                ^ B is free
//
// Whether a chunk is in use is stored in the *next* one, as the lowest bit of its size: P, for
// PREV_INUSE. Three kinds of chunk need more than that:
//
//   - A small chunk that is freed goes to its thread's cache (tcache) or to a fast bin, and keeps
//     the bit set. These look in use, and are found by following those lists.
//   - A large block is a mapping of its own, with the bit IS_MMAPPED, outside any run of chunks.
//   - The last chunk of an arena, `top`, is the memory that has not been handed out yet.
//
// arenas.h finds where the runs of chunks are.
#pragma once

#include "live/census/arenas.h"
#include "live/census/marks.h"

enum {
    IS_MAPPED = 2,
    MIN_CHUNK_SIZE = 32,
};

struct heap {
    struct marks starts; // the first word of each live block
    struct marks freed;  // the words of free chunks
    range_list ranges;   // all that malloc manages, by address
    range_list unwalked; // the parts of that whose chunks make no sense
    bool is_found;       // glibc's malloc has been used
    bool is_partial;
};

// `heap` has its marks.
void heap_walk(const struct memory *memory, struct heap *heap);
void heap_free(struct heap *heap);

static inline bool block_is_mapped(const struct area *area, uint64_t address)
{
    return area_word(area, address - WORD) & IS_MAPPED;
}

// The bytes that the live block at `address` has room for, as malloc_usable_size gives them. They
// include the first word of the next chunk, unless the chunk ends with its mapping.
static inline uint64_t block_room(const struct area *area, uint64_t address)
{
    uint64_t size = chunk_size(area_word(area, address - WORD));
    bool ends_mapping =
        block_is_mapped(area, address) && (address - CHUNK_HEADER + size) % MIN_PAGE_SIZE == 0;

    return size - (ends_mapping ? CHUNK_HEADER : WORD);
}

// The room that malloc looks for when it is asked for `size` bytes. It hands out 16 more where the
// rest of a free chunk would be too small to keep.
static inline uint64_t room_for(uint64_t size)
{
    return MAX(align_up(size + WORD, CHUNK_ALIGN), MIN_CHUNK_SIZE) - WORD;
}
