// Counts the objects in a process's memory. docs/census.md says what is exact and what is a bound.
#pragma once

#include "live/census/allocator.h"
#include "live/census/heap_usage.h"
#include "live/census/stack_roots.h"

struct instance {
    const struct class *class;
    uint64_t address;
};

typedef VECTOR(struct instance) instance_list;

// What the user says lies at an address.
struct user_root {
    const char *text; // as it was typed
    struct slot_type type;
    uint64_t address, count;
};

typedef VECTOR(struct user_root) user_root_list;

struct count_options {
    const uint64_t *biases; // see classes_find_marks
    unsigned threads;
    const struct allocator *allocator;
    const user_root_list *user_roots;
    instance_list *instances; // receives those that have selected bases, by address; or NULL
};

enum heap_state {
    HEAP_WALKED,
    HEAP_PARTLY_WALKED,
    HEAP_TOO_NEW, // glibc's, but it may keep freed blocks in ways that are not known
    HEAP_FOREIGN, // another allocator's, so freed memory cannot be told
};

struct count_result {
    enum heap_state heap_state;
    struct heap_usage usage;
    struct unwinding unwinding;
};

// Sets each class's tally. It fails only on a user's root that cannot be an object. The memory
// gains an area (see stack_roots.h), and is counted only once. The caller frees the result's usage.
struct error *count_objects(struct memory *memory, struct classes *classes,
                            const struct count_options *options, struct count_result *result)
    MUST_CHECK;
