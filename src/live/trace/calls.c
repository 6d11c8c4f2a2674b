#include "live/trace/calls.h"

enum {
    // Further apart than this, two frames are on different stacks, as a signal handler's can be.
    MAX_STACK_SIZE = (64 << 20) / 16,
};

struct player {
    struct record_reader reader;
    struct trace_record record; // the next
    struct call_stack stack;
};

// Whether a position lies at or above the call's stack pointer, so that the call cannot have made
// it.
static bool lies_above(uint32_t position, const struct call *call)
{
    return ((position - call->stack) & ((1U << STACK_BITS) - 1)) < MAX_STACK_SIZE;
}

static void leave(struct call_stack *stack, const struct call_visitor *visitor, enum ending ending,
                  uint64_t this)
{
    visitor->on_exit(visitor->context, stack, ending, this);
    stack->calls.count--;
}

// An inlined call shares the frame and the return address of the function that it is in.
static bool is_inlined_in(const struct trace_record *record, const struct call_stack *stack)
{
    const struct call *top = VECTOR_LAST(&stack->calls);

    return record->operand == top->site && record->address != top->address &&
           lies_above(top->stack, &(struct call){.stack = record->stack}) &&
           lies_above(record->stack + record->reach / 2U, top);
}

static void enter(struct call_stack *stack, struct names *names, const struct trace_record *record,
                  const struct call_visitor *visitor)
{
    while (stack->calls.count &&
           lies_above(record->stack + record->reach / 2U, VECTOR_LAST(&stack->calls)) &&
           !is_inlined_in(record, stack))
        leave(stack, visitor, ENDING_UNWOUND, 0);
    if (stack->calls.count)
        VECTOR_LAST(&stack->calls)->child_count++;

    struct call call = {
        .function = name_of_function(names, stack->thread->process, record->address, record->time),
        .address = record->address,
        .site = record->operand,
        .time = record->time,
        .order = stack->order,
        .stack = record->stack,
        .exceptions = record->exceptions};
    VECTOR_PUSH(&stack->calls, call);
    visitor->on_enter(visitor->context, stack);
}

// An exit without an entry, as in a forked child, is passed over.
static void exit_call(struct call_stack *stack, const struct trace_record *record,
                      const struct call_visitor *visitor)
{
    size_t match = 0;

    // In a recursion, the calls below the stack pointer are gone, and an outer one is leaving.
    for (size_t depth = stack->calls.count; depth > 0; depth--) {
        const struct call *call = &stack->calls.items[depth - 1];
        bool is_gone = lies_above(record->stack - 1, call);

        if (call->address == record->address &&
            (!match || (record->reach ? is_gone : call->stack == record->stack)))
            match = depth;
        if (match && !is_gone)
            break;
    }
    if (!match)
        return;
    while (stack->calls.count > match)
        leave(stack, visitor, ENDING_UNWOUND, 0);
    leave(stack, visitor,
          record->exceptions != VECTOR_LAST(&stack->calls)->exceptions ? ENDING_UNWOUND
                                                                       : ENDING_RETURN,
          record->operand);
}

// Plays the record that is waiting. Returns whether there is another.
static bool play(struct player *player, struct names *names, const struct call_visitor *visitor,
                 uint64_t *order)
{
    const struct trace_record *record = &player->record;
    struct call_stack *stack = &player->stack;

    if (visitor->on_time)
        visitor->on_time(visitor->context, record->time);
    stack->time = record->time;
    stack->order = ++*order;
    if (record->type == RECORD_ENTER)
        enter(stack, names, record, visitor);
    else if (record->type != RECORD_SAMPLE)
        exit_call(stack, record, visitor);
    else if (visitor->on_sample && record->address < MAX_COUNTERS)
        visitor->on_sample(visitor->context, (uint32_t)record->address, (int64_t)record->operand);
    if (!(visitor->is_stopped && *visitor->is_stopped) &&
        record_read(&player->reader, &player->record))
        return true;
    while (stack->calls.count)
        leave(stack, visitor, ENDING_NEVER, 0);
    VECTOR_FREE(&stack->calls);
    record_reader_free(&player->reader);
    return false;
}

static bool start(struct player *player, struct trace *trace, const struct traced_thread *thread)
{
    *player =
        (struct player){.reader = {.trace = trace, .thread = thread}, .stack = {.thread = thread}};
    return record_read(&player->reader, &player->record);
}

void replay_thread(struct trace *trace, struct names *names, const struct traced_thread *thread,
                   const struct call_visitor *visitor)
{
    struct player player;
    uint64_t order = 0;

    for (bool goes_on = start(&player, trace, thread); goes_on;)
        goes_on = play(&player, names, visitor, &order);
}

// `heap` has the player with the earliest record first.
static void sift_down(struct player **heap, size_t count, size_t index)
{
    for (size_t child; (child = 2 * index + 1) < count; index = child) {
        child += child + 1 < count && heap[child + 1]->record.time < heap[child]->record.time;
        if (heap[index]->record.time <= heap[child]->record.time)
            return;
        SWAP(heap[index], heap[child]);
    }
}

void replay_in_order(struct trace *trace, struct names *names, const struct call_visitor *visitor)
{
    AUTO(free) struct player *players = xcalloc(trace->threads.count + 1, sizeof *players);
    AUTO(free) struct player **heap = xcalloc(trace->threads.count + 1, sizeof(struct player *));
    size_t count = 0;
    uint64_t order = 0;

    for (size_t i = 0; i <= trace->threads.count; i++)
        if (start(&players[i], trace,
                  i < trace->threads.count ? trace->threads.items[i] : &trace->samples))
            heap[count++] = &players[i];
    for (size_t i = count; i-- > 0;)
        sift_down(heap, count, i);
    while (count > 0) {
        if (!play(heap[0], names, visitor, &order))
            heap[0] = heap[--count];
        sift_down(heap, count, 0);
    }
}
