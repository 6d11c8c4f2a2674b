// Runs a program with the runtime preloaded. Meanwhile it samples the program's counters and
// answers the runtime's questions, so that the program needs no thread of ours.
#pragma once

#include "inputs/inputs.h"

struct recording {
    const char *path;
    const char *const *command; // ends in NULL
    uint64_t interval;
    const string_list *functions; // globs; with none, all are recorded
    uint64_t depth;               // or 0 for any
    struct inputs_options options;

    // Does the work in a copy of this process that keeps just one descriptor. Returns its id, or
    // -1.
    int (*run_in_background)(void (*work)(void *context), void *context, int kept_descriptor);

    // What came of it.
    char *losses; // see text_add_losses; or NULL. The caller frees it
    int server;   // the process that goes on recording those that the program left running; or 0
    int wait_status;
    bool was_preloaded, has_calls, has_selected, has_too_many_counters;
};

// An earlier file of that name is replaced only once the program has started.
struct error *record_trace(struct recording *recording) MUST_CHECK;
