// Runs a program with the runtime preloaded. Meanwhile it samples the program's counters and
// answers the runtime's questions, so that the program needs no thread of ours.
#pragma once

#include "inputs/inputs.h"

struct recording {
    const char *path;
    const char *const *command; // ends in NULL
    uint64_t interval;
    struct inputs_options options;

    // What came of it.
    uint64_t lost;
    int wait_status;
    bool was_preloaded, has_calls, has_too_many_counters;
};

// An earlier file of that name is replaced only once the program has started.
struct error *record_trace(struct recording *recording) MUST_CHECK;
