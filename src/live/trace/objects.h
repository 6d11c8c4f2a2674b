// Follows each object from its constructor to its destructor.
//
// `this` is known only when a call ends, so a base's constructor ends first and makes an object of
// its own, which the derived class's constructor then takes over.
#pragma once

#include "live/trace/calls.h"
#include "live/trace/classes.h"

// One frame of a call stack. Equal stacks share their frames.
struct stack_frame {
    const struct code_name *function, *site;
    const struct stack_frame *caller;
};

struct traced_object {
    struct traced_class *class;
    const struct traced_process *process;
    uint64_t address;
    uint64_t born, died; // see `order` in a call; `died` is 0 while it lives
    uint64_t time;       // at which its constructor was entered
    const struct stack_frame *construction;
    method_counts calls;
    VECTOR(uint64_t) keys; // for each subobject
    size_t index;          // among the known objects
    uint32_t holders;      // keys that still lead here, and constructors that may take it over
    bool is_member;        // of another object, which stands for it
};

// A call on an object that had been destroyed.
struct late_call {
    const struct traced_class *class;
    uint64_t address, count;
    const struct stack_frame *call, *construction;
};

// The leaks of one class that have the same stack.
struct leak_group {
    VECTOR(const struct traced_object *) objects; // in order of construction
    method_counts calls;                          // on all of them
};

// The late calls that have the same two stacks.
struct late_group {
    const struct late_call *first;
    uint64_t objects, calls;
};

struct object_tracker {
    struct traced_classes classes;
    VECTOR(struct traced_object *) objects; // destroyed ones stay until their address is reused
    VECTOR(struct late_call *) late_calls;
    VECTOR(struct leak_group *) leak_groups; // the largest first; see leaks.h
    VECTOR(struct late_group *) late_groups;
    uint64_t complete_from; // see trace_complete_from
    struct map by_key, frames, late_by_place;
    struct arena arena;
};

void object_tracker_init(struct object_tracker *tracker, struct names *names,
                         const struct query *query);
void object_tracker_free(struct object_tracker *tracker);

// For a call_visitor.
void object_tracker_enter(struct object_tracker *tracker, struct call_stack *stack);
void object_tracker_exit(struct object_tracker *tracker, struct call_stack *stack,
                         enum ending ending, uint64_t this);

// After the replay: sorts the classes by live objects, and leaves in `objects` those that are
// alive, in order of construction. One whose destructor may have been lost is not among them.
void object_tracker_finish(struct object_tracker *tracker);

static inline bool object_is_leak(const struct traced_object *object)
{
    return !object->died && !object->is_member && object->class->is_listed &&
           !object->class->lacks_this;
}
