// How much of the heap a count has explained. A census that finds little must say so, or its small
// numbers would pass for the truth.
#pragma once

#include "live/census/heap.h"

struct block_group {
    uint64_t block_size, blocks;
};

// A block's bytes are those that it has room for. The attributed and the rest add up to the live.
struct heap_usage {
    uint64_t live_bytes, attributed_bytes;   // UNKNOWN under another allocator
    VECTOR(struct block_group) unattributed; // the most bytes first
};

// A block is attributed if what is `covered` fills it, or most of it.
struct heap_usage heap_usage_measure(const struct memory *memory, const struct heap *heap,
                                     struct marks covered, unsigned threads);
