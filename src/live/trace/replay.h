// The ways to look at a trace: as call trees, or as objects and counters.
#pragma once

#include "base/series.h"
#include "live/trace/objects.h"

struct call_filter {
    const struct query *classes;
    const string_list *functions;
    uint64_t depth; // or 0 for any
};

// Sets the `level` of the call that has just been entered: its depth from the outermost call that
// matched, counted from 1; or 0.
void call_filter_enter(const struct call_filter *filter, struct names *names,
                       struct call_stack *stack);

static inline bool call_filter_passes(const struct call_filter *filter, const struct call *call)
{
    return call->level && (!filter->depth || call->level <= filter->depth);
}

// A call that passed the filter, on entry and again on exit.
struct shown_call {
    const struct traced_thread *thread;
    const struct code_name *function, *site;
    uint64_t time;
    uint32_t depth; // from 0
    bool is_exit;
    enum ending ending;
};

// A call that matches is shown with all that it calls. `show` returns whether to go on. Returns how
// many calls were shown.
uint64_t replay_tree(struct trace *trace, struct names *names, const struct call_filter *filter,
                     bool (*show)(void *context, const struct shown_call *call), void *context);

// Fills the tracker. If `history` is given, also samples the counters, and the live objects of each
// class as "live CLASS", every `interval`, or, with 0, as often as they were recorded and fits a
// chart.
void replay_objects(struct trace *trace, struct object_tracker *tracker, uint64_t interval,
                    struct history *history);
