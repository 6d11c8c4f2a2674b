// Finds glibc's arenas by their form, since libc rarely has symbols and its layout changes.
//
//   ... fastbinsY[10] | top | last_remainder | bins[127][2] | binmap[4] | next | ... system_mem
//
// Each bin heads a ring of free chunks, and the arenas are a ring too. Nothing else looks like
// that.
#pragma once

#include "live/process/memory.h"

enum {
    CHUNK_HEADER = 2 * WORD,
    CHUNK_ALIGN = 16,
    FAST_BINS = 10,
};

// A stretch of chunks that follow each other.
struct heap_run {
    struct range range;
    uint64_t top; // the free chunk that ends it; 0 where a header of size 0 does
};

struct arenas {
    VECTOR(struct heap_run) runs;
    VECTOR(uint64_t) fast_bins; // the first chunk of each that has one
    bool is_found;
    bool is_partial; // some memory of theirs could not be found
};

void arenas_find(const struct memory *memory, struct arenas *arenas);
void arenas_free(struct arenas *arenas);

static inline uint64_t chunk_size(uint64_t size_field)
{
    return size_field & ~UINT64_C(7);
}
