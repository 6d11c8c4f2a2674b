// Turns records into calls that nest properly, although exceptions and longjmp skip exit hooks.
#pragma once

#include "live/runtime/nesting.h"
#include "live/trace/names.h"

struct call {
    struct call_mark mark;
    struct code_name *function;
    uint64_t time;        // of its entry
    uint64_t order;       // of its entry, among all the entries and exits that are replayed
    uint32_t child_count; // so far
    uint32_t level;       // for the visitor
    void *state;          // ... and this too
};

enum ending {
    ENDING_RETURN,
    ENDING_UNWOUND, // by an exception or longjmp
    ENDING_NEVER,   // it was still running when the thread's records end
};

struct call_stack {
    const struct traced_thread *thread;
    VECTOR(struct call) calls;
    uint64_t time, order; // of the latest event
};

// The call in question is the last of the stack. `this` is 0 where it was not recorded.
struct call_visitor {
    void *context;
    void (*on_enter)(void *context, struct call_stack *stack);
    void (*on_exit)(void *context, struct call_stack *stack, enum ending ending, uint64_t this);
    void (*on_time)(void *context, uint64_t time); // before each record; may be NULL
    void (*on_sample)(void *context, uint32_t counter, int64_t value); // may be NULL
    const bool *is_stopped;                                            // may be NULL
};

void replay_thread(struct trace *trace, struct names *names, const struct traced_thread *thread,
                   const struct call_visitor *visitor);

// All threads and the samples, in the order of time.
void replay_in_order(struct trace *trace, struct names *names, const struct call_visitor *visitor);
