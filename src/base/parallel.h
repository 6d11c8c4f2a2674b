// Ways to use several threads. In each, results never depend on how many there are.
#pragma once

#include "base/memory.h"

enum {
    MAX_THREADS = 1024,
};

// The processors that this process may use.
unsigned parallel_default_threads(void);

// Calls work(context, i) for every i below `count`, in any order.
void parallel_for(size_t count, unsigned threads, void (*work)(void *context, size_t index),
                  void *context);

// As sort_array.
void parallel_sort(void *items, size_t count, size_t size,
                   int (*compare)(const void *, const void *), unsigned threads);

// Items are produced on any thread and consumed on the calling thread, in order.
//
// Each item in flight has a slot, numbered below pipeline_slots(). A slot belongs to its item
// from `produce` until `consume` returns, so the caller can keep reusable buffers per slot.
struct pipeline {
    size_t count;
    unsigned threads;
    void *context;
    void (*produce)(void *context, size_t index, size_t slot);
    bool (*consume)(void *context, size_t index, size_t slot); // false stops the pipeline
};

size_t pipeline_slots(const struct pipeline *pipeline);
void pipeline_run(const struct pipeline *pipeline);
