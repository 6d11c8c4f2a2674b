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

// The bytes that the live block at `address` has room for.
static inline uint64_t block_room(const struct area *area, uint64_t address)
{
    uint64_t field = area_word(area, address - WORD);
    bool is_mapped = field & 2;

    return chunk_size(field) - (is_mapped ? CHUNK_HEADER : WORD);
}
