#include "live/trace/calls.h"

struct player {
    struct record_reader reader;
    struct trace_record record; // the next
    struct call_stack stack;
};

static void leave(struct call_stack *stack, const struct call_visitor *visitor, enum ending ending,
                  uint64_t this)
{
    visitor->on_exit(visitor->context, stack, ending, this);
    stack->calls.count--;
}

static void enter(struct call_stack *stack, struct names *names, const struct trace_record *record,
                  const struct call_visitor *visitor)
{
    struct call call = {
        .mark = {record->address, record->operand, record->stack, record->exceptions},
        .function = name_of_function(names, stack->thread->process, record->address, record->time),
        .time = record->time,
        .order = stack->order};

    while (stack->calls.count &&
           entry_ends_call(&call.mark, record->reach, &VECTOR_LAST(&stack->calls)->mark))
        leave(stack, visitor, ENDING_UNWOUND, 0);
    if (stack->calls.count)
        VECTOR_LAST(&stack->calls)->child_count++;
    VECTOR_PUSH(&stack->calls, call);
    visitor->on_enter(visitor->context, stack);
}

// An exit without an entry, as in a forked child, is passed over.
static void exit_call(struct call_stack *stack, const struct trace_record *record,
                      const struct call_visitor *visitor)
{
    size_t match = find_exited_call(stack->calls.items, stack->calls.count, sizeof(struct call),
                                    record->address, record->stack, record->reach);

    if (!match)
        return;
    while (stack->calls.count > match)
        leave(stack, visitor, ENDING_UNWOUND, 0);
    leave(stack, visitor,
          record->exceptions != VECTOR_LAST(&stack->calls)->mark.exceptions ? ENDING_UNWOUND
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
