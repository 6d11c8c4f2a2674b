// Counts the objects in a process's memory. docs/census.md says what is exact and what is a bound.
#pragma once

#include "live/census/classes.h"

struct instance {
    const struct class *class;
    uint64_t address;
};

typedef VECTOR(struct instance) instance_list;

struct count_options {
    const uint64_t *biases; // see classes_init
    unsigned threads;
    bool has_shared_glibc, replaces_malloc, replaces_new;
    instance_list *instances; // receives those of the classes that have views, by address; or NULL
};

enum heap_state {
    HEAP_WALKED,
    HEAP_PARTLY_WALKED,
    HEAP_FOREIGN, // another allocator's, so freed memory cannot be told
};

// Sets each class's tally.
enum heap_state count_objects(const struct memory *memory, struct classes *classes,
                              const struct count_options *options);
