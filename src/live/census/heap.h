// Which blocks glibc's malloc has handed out.
//
//   | size of previous | size, flags | block ...  | size, flags |
//   ^ chunk                          ^ pointer      its lowest bit: the chunk before is in use
//
// Chunks in a thread's cache or a fast bin look in use too, and are found by following those lists.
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
