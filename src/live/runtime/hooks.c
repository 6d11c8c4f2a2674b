// What -finstrument-functions calls on entering and leaving each function.
#include "live/runtime/filter.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <string.h>

enum {
    MAX_BLOCK_SIZE = 1 << 20,
    ROOM_FOR_A_RECORD = 6, // words: a time, the record, and the 0 that ends the block
    MAX_REACH = 256,
    RETRY_AFTER = 10000, // lost records, before asking for room again
};

struct thread {
    uint64_t *next, *last; // `last` is the latest place where a record can start
    uint64_t time;
    uintptr_t busy_at; // the stack pointer of the hook that is running, or 0
    const struct loaded_module *of_function, *of_site;
    uintptr_t unknown_page; // of a call site in no module, such as generated code
    const unsigned *exceptions;
    struct block_header *block;
    uint32_t generation, number;
    uint32_t block_size, patience;
    struct open_calls open; // only while filtering
};

static _Thread_local struct thread thread __attribute__((tls_model("initial-exec")));
static pthread_once_t is_set_up = PTHREAD_ONCE_INIT;
static atomic_bool is_ready;
static pthread_key_t at_thread_end;

// NOLINTBEGIN(bugprone-reserved-identifier): the compiler chose these names.
EXPORTED void __cyg_profile_func_enter(void *function, void *site);
EXPORTED void __cyg_profile_func_exit(void *function, void *site);
// NOLINTEND(bugprone-reserved-identifier)
EXPORTED int64_t *layoutdump_runtime_counter(const char *name);

static void drop_block(void)
{
    struct block_header *block = thread.block;

    thread.next = thread.last = NULL;
    thread.block = NULL;
    atomic_signal_fence(memory_order_seq_cst);
    block_unmap(block);
}

static void end_thread(void *unused)
{
    (void)unused;
    thread.busy_at = (uintptr_t)__builtin_frame_address(0);
    atomic_signal_fence(memory_order_seq_cst);
    drop_block();
    open_calls_free(&thread.open);
    atomic_signal_fence(memory_order_seq_cst);
    thread.busy_at = 0;
}

// The child must not write into its parent's block.
static void start_child(void)
{
    end_thread(NULL);
    thread = (struct thread){0};
    runtime.process = ++runtime.header->process_count;
    runtime.is_forked = true;
    modules_forget();
}

static void set_up(void)
{
    if (!runtime_open())
        return;
    modules_remember_program();
    pthread_key_create(&at_thread_end, end_thread);
    pthread_atfork(NULL, NULL, start_child);
    *(void **)&runtime.exception_state = dlsym(RTLD_DEFAULT, "__cxa_get_globals");
    dlerror(); // or the program would be told of the failure
}

// Other libraries' constructors can run hooks before this one. Hooks that the setting up itself
// causes are not the program's, and are not counted as lost; so the mark for that must not be set
// again later, when it would hide those of a signal handler.
__attribute__((constructor)) static void set_up_once(void)
{
    if (is_ready)
        return;

    int saved = errno;
    uintptr_t was_busy_at = thread.busy_at;

    thread.busy_at = UINTPTR_MAX;
    pthread_once(&is_set_up, set_up);
    is_ready = true;
    thread.busy_at = was_busy_at;
    errno = saved;
}

// Blocks double, so that a thread that does little takes little.
static void take_block(void)
{
    uint64_t offset;

    drop_block();
    if (thread.patience > 0 && --thread.patience > 0)
        return;
    thread.block_size = !thread.block_size                   ? BLOCK_ALIGN
                        : thread.block_size < MAX_BLOCK_SIZE ? 2 * thread.block_size
                                                             : MAX_BLOCK_SIZE;

    struct block_header *block = block_new(BLOCK_CALLS, thread.block_size, &offset);
    if (!block) {
        thread.patience = RETRY_AFTER;
        return;
    }
    thread.number = thread.number ? thread.number : ++runtime.header->thread_count;
    block->thread = thread.number;
    atomic_signal_fence(memory_order_release);
    block->magic = BLOCK_MAGIC;
    runtime.header->has_calls = true;
    thread.block = block;
    thread.time = block->time;
    thread.next = (uint64_t *)(block + 1);
    thread.last = (uint64_t *)((char *)block + block->size) - ROOM_FOR_A_RECORD;
    pthread_setspecific(at_thread_end, block);
}

static bool has_room(void)
{
    int saved = errno;

    if (thread.next >= thread.last)
        take_block();
    if (!thread.next)
        note_loss(trace_time(runtime.header));
    errno = saved;
    return thread.next != NULL;
}

static inline bool module_holds(const struct loaded_module *module, uintptr_t address)
{
    return module && address - module->start < module->end - module->start;
}

// All that is rare, and may call into libc. Returns whether there is room for a record.
static __attribute__((noinline)) bool prepare(uintptr_t function, uintptr_t site)
{
    int saved = errno;

    set_up_once();
    if (!runtime.header)
        return false;
    if (thread.generation != module_generation) {
        thread.generation = module_generation;
        thread.of_function = thread.of_site = NULL;
        thread.exceptions = NULL;
    }
    if (!module_holds(thread.of_function, function))
        thread.of_function = module_at(function, true);
    if (!module_holds(thread.of_site, site) && site / BLOCK_ALIGN != thread.unknown_page &&
        !(thread.of_site = module_at(site, false)))
        thread.unknown_page = site / BLOCK_ALIGN;
    // The count follows one pointer in the C++ ABI's state for a thread.
    if (!thread.exceptions && runtime.exception_state)
        thread.exceptions = (const unsigned *)((void **)runtime.exception_state() + 1);
    errno = saved;
    return has_room();
}

// A signal handler that interrupts a hook runs deeper on the stack, and its records are lost. A
// mark from further down is left over from a handler that never returned.
static inline bool begin(uintptr_t function, uintptr_t site, uintptr_t stack)
{
    enum {
        OTHER_STACK = 1 << 20,
    };

    if (thread.busy_at && (stack < thread.busy_at || stack - thread.busy_at > OTHER_STACK)) {
        if (runtime.header && thread.busy_at != UINTPTR_MAX) {
            runtime.header->lost_in_handlers++;
            note_loss(trace_time(runtime.header));
        }
        return false;
    }
    thread.busy_at = stack;
    atomic_signal_fence(memory_order_seq_cst);
    if ((thread.next < thread.last &&
         thread.generation == atomic_load_explicit(&module_generation, memory_order_relaxed) &&
         module_holds(thread.of_function, function) && module_holds(thread.of_site, site)) ||
        prepare(function, site))
        return true;
    thread.busy_at = 0;
    return false;
}

static inline void put(uint64_t head, uint64_t second, uint64_t third, unsigned words)
{
    thread.next[1] = second;
    if (words > 2)
        thread.next[2] = third;
    atomic_signal_fence(memory_order_release);
    thread.next[0] = head;
    thread.next += words;
}

static inline uint8_t exceptions_in_flight(void)
{
    return thread.exceptions ? *thread.exceptions % (1U << EXCEPTION_BITS) : 0;
}

static inline void write_record(enum record_type type, uintptr_t stack, uint64_t function,
                                uint64_t exceptions, uint64_t third)
{
    uint64_t time = trace_time(runtime.header);
    uint64_t now = time > thread.time ? time : thread.time;

    if (now - thread.time > UINT32_MAX) {
        put(record_head(RECORD_TIME, 0, 0), now, 0, record_words(RECORD_TIME));
        thread.time = now;
    }
    put(record_head(type, stack, now - thread.time),
        function | exceptions << (ADDRESS_BITS + REACH_BITS), third, record_words(type));
    thread.time = now;
}

static inline void finish(void)
{
    atomic_signal_fence(memory_order_seq_cst);
    thread.busy_at = 0;
}

// Replay would tell from later records that a call was unwound, but those may be filtered out. So
// it gets an exit, with another number of exceptions than on entry.
static void end_unwound_call(void)
{
    const struct open_call *call = &thread.open.items[--thread.open.count];

    if (call_is_recorded(call) && has_room())
        write_record(RECORD_EXIT, (uintptr_t)call->mark.stack * 16, call->mark.function,
                     call->mark.exceptions ^ 1U, 0);
}

// These two return whether to write the record.
static __attribute__((noinline)) bool filter_entry(struct call_mark mark, unsigned reach)
{
    struct open_calls *open = &thread.open;

    while (open->count && entry_ends_call(&mark, reach, &open->items[open->count - 1].mark))
        end_unwound_call();
    if (open_calls_push(open, mark, thread.of_function))
        return call_is_recorded(&open->items[open->count - 1]) && has_room();
    note_loss(trace_time(runtime.header));
    return false;
}

static __attribute__((noinline)) bool filter_exit(uintptr_t function, uintptr_t stack,
                                                  bool is_frame_gone)
{
    struct open_calls *open = &thread.open;
    size_t depth = find_exited_call(open->items, open->count, sizeof *open->items, function,
                                    (uint32_t)(stack / 16), is_frame_gone);

    while (depth && open->count > depth)
        end_unwound_call();
    return depth && call_is_recorded(&open->items[--open->count]) && has_room();
}

// clang calls no exit hook while an exception passes, and neither compiler does for longjmp. Where
// the new frame starts then tells which of the earlier ones are gone.
void __cyg_profile_func_enter(void *function, void *site)
{
    void *const *stack = __builtin_dwarf_cfa();
    uint64_t reach = 0;

    if (!begin((uintptr_t)function, (uintptr_t)site, (uintptr_t)stack))
        return;
    while (reach < MAX_REACH && stack[reach] != site)
        reach++;
    if (!runtime.is_filtered ||
        filter_entry((struct call_mark){(uintptr_t)function, (uintptr_t)site,
                                        (uint32_t)((uintptr_t)stack / 16), exceptions_in_flight()},
                     (unsigned)reach))
        write_record(RECORD_ENTER, (uintptr_t)stack, (uintptr_t)function | reach << ADDRESS_BITS,
                     exceptions_in_flight(), (uintptr_t)site);
    finish();
}

// `caller` must be in the function itself: a copy that was inlined elsewhere has another frame.
static inline const struct frame_entry *find_frame(uintptr_t function, uintptr_t caller)
{
    const struct frames_block *frames = thread.of_function ? thread.of_function->frames : NULL;
    if (!frames)
        return NULL;

    const struct frame_entry *entry =
        &frames->entries[find_frame_slot(frames, function - thread.of_function->bias)];
    return caller - function < entry->size ? entry : NULL;
}

// clang stores `this` only after the entry hook, so it is read here.
void __cyg_profile_func_exit(void *function, void *site)
{
    const char *stack = __builtin_dwarf_cfa();
    void *caller = __builtin_return_address(0);
    bool is_frame_gone = caller == site; // the hook is a tail call

    if (!begin((uintptr_t)function, (uintptr_t)site, (uintptr_t)stack))
        return;

    const struct frame_entry *frame = find_frame((uintptr_t)function, (uintptr_t)caller);
    if (runtime.is_filtered && !filter_exit((uintptr_t)function, (uintptr_t)stack, is_frame_gone)) {
        finish();
        return;
    }
    if (frame) {
        const char *base =
            frame->place & BASE_STACK_POINTER ? stack : *(char **)__builtin_frame_address(0);

        write_record(RECORD_EXIT_METHOD, (uintptr_t)stack, (uintptr_t)function,
                     exceptions_in_flight(), *(const uintptr_t *)(base + (frame->place >> 1)));
    } else {
        write_record(RECORD_EXIT, (uintptr_t)stack,
                     (uintptr_t)function | (uint64_t)is_frame_gone << ADDRESS_BITS,
                     exceptions_in_flight(), 0);
    }
    finish();
}

// For include/layoutdump_counters.h. Two processes may name one counter at once; readers add them
// up.
int64_t *layoutdump_runtime_counter(const char *name)
{
    set_up_once();

    struct trace_header *header = runtime.header;
    if (!header)
        return NULL;
    for (uint32_t i = 0; i < header->counter_count && i < MAX_COUNTERS; i++)
        if (header->counters[i].is_named &&
            strncmp(header->counters[i].name, name, sizeof header->counters[i].name - 1) == 0)
            return (int64_t *)&header->counters[i].value;

    uint32_t index = header->counter_count++;
    if (index >= MAX_COUNTERS)
        return NULL;

    struct counter_slot *slot = &header->counters[index];
    memcpy(slot->name, name, strnlen(name, sizeof slot->name - 1));
    slot->is_named = true;
    return (int64_t *)&slot->value;
}
