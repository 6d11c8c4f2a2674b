// The trace file, version 1. docs/trace.md describes it; users keep these files.
//
// A trace is most wanted when the program crashes, and a call must cost only nanoseconds. So
// nothing is buffered and nothing is locked: every process of a run maps the file and writes
// straight into it, and whatever was recorded is there after a crash or a kill.
//
//   0        16 KiB                                                             header.end
//   | header | MODULE app | CALLS thread 1 | FRAMES app | CALLS thread 2 | CALLS thread 1 |
//
// A writer claims a block by atomically adding to `end`, and is then its only writer. A thread
// whose block is full claims another, so its calls are read by going through its blocks in order.
//
//   MODULE    a program or library, where it was loaded and its build id: addresses get names later
//   CALLS     one thread's entries into functions and exits from them, each with a time
//   FRAMES    where each member function of a module keeps `this`. The traced program cannot read
//             debug info, so it asks through `requests`, and the recorder writes this block
//   SELECTION the functions of a module that `trace --function` names, in the form of FRAMES
//   SAMPLES   the header's counters, which the recorder copies at each interval
#pragma once

#include <stdatomic.h>
#include <stdint.h>

#define TRACE_MAGIC "LDTRACE\n"
#define TRACE_PATH_VARIABLE "LAYOUTDUMP_TRACE"

enum {
    TRACE_VERSION = 1,
    TRACE_HEADER_SIZE = 16 << 10,
    BLOCK_ALIGN = 4096,
    BLOCK_MAGIC = 0x4b42444c, // "LDBK"
    MAX_COUNTERS = 120,
    MAX_REQUESTS = 64,
    MAX_BUILD_ID_LENGTH = 64,
};

struct counter_slot {
    _Atomic int64_t value;
    _Atomic uint64_t is_named;
    char name[112];
};

enum run_state {
    RUN_GOES_ON,
    RUN_HAS_ENDED,
};

struct trace_header {
    char magic[8];
    uint32_t version;
    uint32_t recorder;     // the id of the process that answers requests
    uint64_t start;        // of the run, in nanoseconds of CLOCK_MONOTONIC; times count from it
    uint64_t interval;     // between samples
    uint64_t duration;     // of the run, once it has ended
    _Atomic uint64_t end;  // of the blocks that have been claimed
    _Atomic uint64_t lost; // records
    _Atomic uint32_t state;
    int32_t wait_status;
    _Atomic uint32_t process_count, thread_count, counter_count;
    _Atomic uint32_t has_calls;
    _Atomic uint64_t requests[MAX_REQUESTS]; // the offsets of module blocks that wait for `frames`
    uint64_t start_ticks;
    uint64_t
        tick_length; // in units of 2^-32 nanoseconds, and below 2^32; 0 where ticks are not used

    // These are 0 in the files of the first release, which left them reserved.
    _Atomic uint64_t lost_in_handlers; // of the lost records; the others found no room
    _Atomic uint64_t last_loss;        // the time of the latest call or return that was lost
    _Atomic int32_t room_error;        // the errno of the latest failure to make room
    _Atomic uint32_t is_served;        // the recorder is there to answer

    // A process that cannot make the file longer raises `wanted_end`, takes a ticket by adding to
    // `room_requests`, and waits for `room_answers` to reach it.
    _Atomic uint64_t wanted_end, reserved_end;
    _Atomic uint32_t room_requests, room_answers;

    uint32_t max_depth;         // of the calls that are recorded; 0 for any
    uint32_t selects_functions; // only calls within those of a BLOCK_SELECTION are recorded
    _Atomic uint32_t has_selected;
    uint8_t reserved[356];
    struct counter_slot counters[MAX_COUNTERS];
};

_Static_assert(sizeof(struct trace_header) == TRACE_HEADER_SIZE, "the format is fixed");

enum block_kind {
    BLOCK_CALLS = 1,
    BLOCK_MODULE,
    BLOCK_FRAMES,
    BLOCK_SAMPLES,
    BLOCK_SELECTION,
};

struct block_header {
    uint32_t magic, kind;
    uint64_t size; // with this header; a multiple of BLOCK_ALIGN
    uint64_t time;
    uint32_t process, thread; // numbered from 1 in the trace; exec makes a new process
    uint32_t pid, tid;
    uint32_t is_forked; // its process began with a copy of another's objects
    uint32_t unused;
};

struct module_block {
    struct block_header header;
    uint64_t start, end, bias;
    uint64_t file_size, modified; // they identify a file that has no build id
    _Atomic uint64_t frames;      // the offset of its BLOCK_FRAMES; NO_FRAMES; or 0 until answered
    uint32_t is_instrumented;
    uint32_t build_id_size;
    uint8_t build_id[MAX_BUILD_ID_LENGTH];
    char name[256]; // as it is shown
    char path[3584];
    uint64_t selection; // the offset of its BLOCK_SELECTION, or 0; it is set before `frames`
};

_Static_assert(sizeof(struct module_block) <= BLOCK_ALIGN, "it is one block");

#define NO_FRAMES UINT64_MAX

enum frame_base {
    BASE_FRAME_POINTER,
    BASE_STACK_POINTER,
};

// Where a member function keeps `this`.
struct frame_entry {
    uint64_t function; // as it was linked; 0 for an empty slot
    uint32_t size;
    int32_t place; // twice its offset from the base, plus the base
};

struct frames_block {
    struct block_header header;
    uint64_t exception_state; // where the module's own __cxa_get_globals was linked; or 0
    uint64_t capacity;        // a power of two, and more than the entries that are used
    struct frame_entry entries[];
};

static inline uint64_t frame_slot(uint64_t function, uint64_t capacity)
{
    return (function * UINT64_C(0x9e3779b97f4a7c15) >> 32) & (capacity - 1);
}

// The slot that has the function, or else the empty one where it belongs.
static inline uint64_t find_frame_slot(const struct frames_block *table, uint64_t function)
{
    uint64_t slot = frame_slot(function, table->capacity);

    while (table->entries[slot].function && table->entries[slot].function != function)
        slot = (slot + 1) & (table->capacity - 1);
    return slot;
}

// A block of calls or samples holds records of 64-bit words, up to a first word of 0. That word is
// written last, and holds the kind, the stack pointer, and the time since the record before.
enum record_type {
    RECORD_ENTER = 1,   // function; call site
    RECORD_EXIT,        // function
    RECORD_EXIT_METHOD, // function; this
    RECORD_TIME,        // the time itself, after a long gap
    RECORD_SAMPLE,      // counter; value
};

enum {
    STACK_BITS = 28, // of the stack pointer, in units of 16 bytes
    ADDRESS_BITS = 48,
    // Above a function's address. On entry, the words from the stack pointer to its return address;
    // on exit, 1 if its frame is already gone.
    REACH_BITS = 12,
    EXCEPTION_BITS = 4, // above those: how many exceptions are in flight
};

static inline unsigned record_words(unsigned type)
{
    return type == RECORD_EXIT || type == RECORD_TIME ? 2 : 3;
}

static inline uint64_t record_head(enum record_type type, uint64_t stack, uint64_t elapsed)
{
    return (uint64_t)type | (stack / 16 & ((1U << STACK_BITS) - 1)) << 4 | elapsed << 32;
}
