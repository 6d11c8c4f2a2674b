// What the recorder does while a program runs: it answers the runtime's requests, which come
// through the file's header, and samples the counters.
#pragma once

#include "live/runtime/format.h"
#include "live/trace/record.h"

#include <time.h>

enum {
    POLL_NANOSECONDS = 2000000,
};

struct recorder {
    struct recording *recording;
    struct trace_header *header;
    int descriptor;
    struct map answers; // by file
    uint64_t nap;       // in nanoseconds
    int64_t sampled[MAX_COUNTERS];
    uint64_t sample_due;
    uint64_t next_sample, samples_end; // in the file
    struct arena arena;
};

// Does what is due, and returns how long to wait until the next call.
struct timespec recorder_serve(struct recorder *recorder);

void recorder_sample(struct recorder *recorder);
