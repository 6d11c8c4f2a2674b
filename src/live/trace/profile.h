// Where the time of a run went: by function, and by stack.
//
// A call's *total* time runs from its entry to its exit. Its *self* time is that, less the total of
// the calls that it made. In a recursion only the outermost call adds to the function's total, so
// that no moment is counted twice.
#pragma once

#include "live/trace/replay.h"

// Functions of one name in one module are one, such as the variants of a constructor.
struct function_profile {
    const char *name, *module;
    uint64_t calls, total, self; // the times are in nanoseconds
    uint64_t open_calls;
};

// A node of the tree of all stacks.
struct stack_profile {
    const struct function_profile *function;
    const struct stack_profile *caller;
    uint64_t self;
};

struct profile {
    VECTOR(struct function_profile *) functions;
    VECTOR(struct stack_profile *)
    stacks; // only if they are wanted; in the order of their first call
    struct arena arena;
};

enum profile_key {
    PROFILE_BY_TOTAL,
    PROFILE_BY_SELF,
    PROFILE_BY_CALLS,
    PROFILE_BY_NAME,
};

// The time of a call that is too deep for the filter stays in its caller's self time.
void profile_build(struct profile *profile, struct trace *trace, struct names *names,
                   const struct call_filter *filter, bool wants_stacks);
void profile_sort(struct profile *profile, enum profile_key key);
void profile_free(struct profile *profile);
