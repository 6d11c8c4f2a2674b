#include "live/trace/profile.h"

#include "base/hash.h"

enum {
    // Deeper calls count towards the frame at this depth, or a runaway recursion would print
    // gigabytes.
    MAX_STACK_DEPTH = 1000,
};

struct timed_call {
    struct stack_profile *stack; // NULL unless stacks are wanted
    uint64_t in_callees;
};

struct profiler {
    struct profile *profile;
    struct names *names;
    const struct call_filter *filter;
    bool wants_stacks;
    VECTOR(struct timed_call) open; // the calls that passed the filter
    struct map functions, stacks;
};

static struct function_profile *profile_of(struct profiler *profiler, struct code_name *function)
{
    if (function->profile)
        return function->profile;

    uint64_t key = hash_mix_string(hash_string(function->text), function->module);
    function->profile = map_get(&profiler->functions, key);
    if (!function->profile) {
        function->profile = ARENA_NEW(&profiler->profile->arena, struct function_profile);
        function->profile->name = function->text;
        function->profile->module = function->module;
        map_put(&profiler->functions, key, function->profile);
        VECTOR_PUSH(&profiler->profile->functions, function->profile);
    }
    return function->profile;
}

static struct stack_profile *stack_of(struct profiler *profiler,
                                      const struct function_profile *function)
{
    struct stack_profile *caller =
        profiler->open.count ? VECTOR_LAST(&profiler->open)->stack : NULL;
    if (profiler->open.count >= MAX_STACK_DEPTH)
        return caller;

    uint64_t key = hash_mix((uintptr_t)caller, (uintptr_t)function);
    struct stack_profile *stack = map_get(&profiler->stacks, key);
    if (!stack) {
        stack = ARENA_NEW(&profiler->profile->arena, struct stack_profile);
        *stack = (struct stack_profile){function, caller, 0};
        map_put(&profiler->stacks, key, stack);
        VECTOR_PUSH(&profiler->profile->stacks, stack);
    }
    return stack;
}

static void enter_call(void *context, struct call_stack *stack)
{
    struct profiler *profiler = context;
    const struct call *call = VECTOR_LAST(&stack->calls);

    call_filter_enter(profiler->filter, profiler->names, stack);
    if (!call_filter_passes(profiler->filter, call))
        return;

    struct function_profile *function = profile_of(profiler, call->function);
    struct timed_call timed = {profiler->wants_stacks ? stack_of(profiler, function) : NULL, 0};
    function->calls++;
    function->open_calls++;
    VECTOR_PUSH(&profiler->open, timed);
}

// A call that never ended lasts until its thread's last record.
static void exit_call(void *context, struct call_stack *stack, enum ending ending, uint64_t this)
{
    struct profiler *profiler = context;
    const struct call *call = VECTOR_LAST(&stack->calls);

    (void)ending;
    (void)this;
    if (!call_filter_passes(profiler->filter, call))
        return;

    struct function_profile *function = call->function->profile;
    struct timed_call timed = profiler->open.items[--profiler->open.count];
    uint64_t total = stack->time - call->time;
    function->self += total - timed.in_callees;
    if (--function->open_calls == 0)
        function->total += total;
    if (timed.stack)
        timed.stack->self += total - timed.in_callees;
    if (profiler->open.count)
        VECTOR_LAST(&profiler->open)->in_callees += total;
}

void profile_build(struct profile *profile, struct trace *trace, struct names *names,
                   const struct call_filter *filter, bool wants_stacks)
{
    struct profiler profiler = {
        .profile = profile, .names = names, .filter = filter, .wants_stacks = wants_stacks};

    VECTOR_EACH (thread, &trace->threads)
        replay_thread(trace, names, *thread,
                      &(struct call_visitor){&profiler, enter_call, .on_exit = exit_call});
    VECTOR_FREE(&profiler.open);
    map_free(&profiler.functions);
    map_free(&profiler.stacks);
}

#define FUNCTION_AT(item) (*(struct function_profile *const *)(item))

static int by_name(const void *a, const void *b)
{
    int order = strcmp(FUNCTION_AT(a)->name, FUNCTION_AT(b)->name);

    return order ? order : strcmp(FUNCTION_AT(a)->module, FUNCTION_AT(b)->module);
}

static int by_total(const void *a, const void *b)
{
    int order = COMPARE(FUNCTION_AT(b)->total, FUNCTION_AT(a)->total);

    return order ? order : by_name(a, b);
}

static int by_self(const void *a, const void *b)
{
    int order = COMPARE(FUNCTION_AT(b)->self, FUNCTION_AT(a)->self);

    return order ? order : by_name(a, b);
}

static int by_calls(const void *a, const void *b)
{
    int order = COMPARE(FUNCTION_AT(b)->calls, FUNCTION_AT(a)->calls);

    return order ? order : by_name(a, b);
}

void profile_sort(struct profile *profile, enum profile_key key)
{
    static int (*const orders[])(const void *, const void *) = {[PROFILE_BY_TOTAL] = by_total,
                                                                [PROFILE_BY_SELF] = by_self,
                                                                [PROFILE_BY_CALLS] = by_calls,
                                                                [PROFILE_BY_NAME] = by_name};

    VECTOR_SORT(&profile->functions, orders[key]);
}

void profile_free(struct profile *profile)
{
    VECTOR_FREE(&profile->functions);
    VECTOR_FREE(&profile->stacks);
    arena_free(&profile->arena);
}
