#include "live/trace/replay.h"

#include "base/clock.h"
#include "live/trace/leaks.h"

enum {
    USUAL_MOMENTS = 200,
    MAX_MOMENTS = 100000,
};

struct tree_walk {
    struct names *names;
    const struct call_filter *filter;
    bool (*show)(void *context, const struct shown_call *call);
    void *context;
    uint64_t shown;
    bool is_stopped;
};

static bool is_selected(const struct call_filter *filter, struct names *names,
                        struct code_name *function)
{
    if (function->knows_selection)
        return function->is_selected;
    function->knows_selection = true;
    return function->is_selected =
               (!filter->functions->count ||
                function_matches(filter->functions, function->bare, function->text)) &&
               (query_takes_all(filter->classes) ||
                (function->scope &&
                 query_takes_class(filter->classes, inputs_store(names->inputs), function->scope)));
}

static void show_call(struct tree_walk *walk, const struct call_stack *stack, bool is_exit,
                      enum ending ending)
{
    const struct call *call = VECTOR_LAST(&stack->calls);

    if (!call_filter_passes(walk->filter, call) || walk->is_stopped)
        return;
    walk->shown += !is_exit;
    walk->is_stopped = !walk->show(
        walk->context, &(struct shown_call){stack->thread, call->function,
                                            name_of_site(walk->names, stack->thread->process,
                                                         call->mark.site, call->time),
                                            stack->time, call->level - 1, is_exit, ending});
}

void call_filter_enter(const struct call_filter *filter, struct names *names,
                       struct call_stack *stack)
{
    struct call *call = VECTOR_LAST(&stack->calls);
    uint32_t outer = stack->calls.count > 1 ? call[-1].level : 0;

    call->level = outer ? outer + 1 : is_selected(filter, names, call->function);
}

static void enter_tree(void *context, struct call_stack *stack)
{
    struct tree_walk *walk = context;

    call_filter_enter(walk->filter, walk->names, stack);
    show_call(walk, stack, false, ENDING_NEVER);
}

static void exit_tree(void *walk, struct call_stack *stack, enum ending ending, uint64_t this)
{
    (void)this;
    show_call(walk, stack, true, ending);
}

uint64_t replay_tree(struct trace *trace, struct names *names, const struct call_filter *filter,
                     bool (*show)(void *context, const struct shown_call *call), void *context)
{
    struct tree_walk walk = {names, filter, show, context, 0, false};

    VECTOR_EACH (thread, &trace->threads)
        replay_thread(
            trace, names, *thread,
            &(struct call_visitor){&walk, enter_tree, exit_tree, .is_stopped = &walk.is_stopped});
    return walk.shown;
}

struct sampler {
    const struct trace_header *header;
    struct object_tracker *tracker;
    struct history *history;
    uint64_t interval, due, latest;
    int64_t counters[MAX_COUNTERS];
};

static void take_moment(struct sampler *sampler, uint64_t time)
{
    SCOPED(text_free) struct text name = {0};

    history_add_moment(sampler->history, (double)time / (double)NANOSECONDS_PER_SECOND);
    for (size_t i = 0; i < MAX_COUNTERS; i++)
        if (sampler->header->counters[i].is_named) {
            int64_t *value = history_value(sampler->history, sampler->header->counters[i].name);

            *value = (int64_t)((uint64_t)*value + (uint64_t)sampler->counters[i]);
        }
    VECTOR_EACH (each, &sampler->tracker->classes.all) {
        const struct traced_class *class = *each;

        if (!class->is_listed || !class->shows_destruction || !class->constructed)
            continue;
        text_truncate(&name, 0);
        text_printf(&name, "live %s", class->name);
        *history_value(sampler->history, name.data) = (int64_t)traced_class_live(class);
    }
}

static void pass_time(void *context, uint64_t time)
{
    struct sampler *sampler = context;

    for (; sampler->due < time && sampler->history->seconds.count < MAX_MOMENTS;
         sampler->due += sampler->interval)
        take_moment(sampler, sampler->due);
    sampler->latest = time;
}

static void take_sample(void *sampler, uint32_t counter, int64_t value)
{
    ((struct sampler *)sampler)->counters[counter] = value;
}

static void enter_object(void *sampler, struct call_stack *stack)
{
    object_tracker_enter(((struct sampler *)sampler)->tracker, stack);
}

static void exit_object(void *sampler, struct call_stack *stack, enum ending ending, uint64_t this)
{
    object_tracker_exit(((struct sampler *)sampler)->tracker, stack, ending, this);
}

// A run that was cut short has no duration, but its last block says about how long it was.
static uint64_t choose_interval(const struct trace *trace)
{
    uint64_t interval = MIN(MAX(trace->header->interval, 1), UINT64_MAX / MAX_MOMENTS / 2);
    uint64_t duration = trace->header->duration;

    VECTOR_EACH (thread, &trace->threads)
        duration = MAX(duration, VECTOR_LAST(&(*thread)->blocks)->time);
    return interval * (duration / USUAL_MOMENTS / interval + 1);
}

void replay_objects(struct trace *trace, struct object_tracker *tracker, uint64_t interval,
                    struct history *history)
{
    struct sampler sampler = {.header = trace->header,
                              .tracker = tracker,
                              .history = history,
                              .interval = interval ? interval : choose_interval(trace)};

    tracker->complete_from = trace_complete_from(trace);
    replay_in_order(trace, tracker->classes.names,
                    &(struct call_visitor){&sampler, enter_object, exit_object,
                                           history ? pass_time : NULL, take_sample, NULL});
    if (trace->is_damaged) // which can show only as the records are read
        tracker->complete_from = UINT64_MAX;
    if (history) {
        pass_time(&sampler, MAX(sampler.latest, trace->is_truncated ? 0 : trace->header->duration));
        take_moment(&sampler, sampler.latest);
        history_sort(history);
    }
    object_tracker_finish(tracker);
    group_leaks(tracker);
}
