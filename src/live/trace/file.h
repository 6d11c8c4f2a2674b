// A trace file, opened for reading. Only the blocks' headers are kept, and records are read through
// a small buffer, so memory does not grow with the number of calls.
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/map.h"
#include "base/text.h"
#include "base/vector.h"
#include "live/runtime/format.h"

struct block_place {
    uint64_t offset, size, time;
};

struct traced_module {
    struct module_block block;
    struct module_file *file; // set by names.h
};

struct traced_process {
    VECTOR(struct traced_module *) modules; // in the order that they were loaded
    uint32_t number, pid;
    bool is_forked;
    bool reuses_addresses; // a module was loaded where another had been
};

struct traced_thread {
    struct traced_process *process; // NULL for the samples
    VECTOR(struct block_place) blocks;
    uint32_t number, tid;
};

struct trace {
    const char *path;
    uint64_t size;
    int descriptor;
    bool is_truncated, is_damaged;
    struct trace_header *header;
    VECTOR(struct traced_process *) processes;
    VECTOR(struct traced_thread *) threads; // in the order of their first call
    struct traced_thread samples;
    struct map by_number;
    struct arena arena;
};

// The trace must be closed after a failure too. Errors do not repeat the path.
struct error *trace_open(const char *path, struct trace *trace) MUST_CHECK;
void trace_close(struct trace *trace);

struct trace_record {
    uint64_t time;
    uint64_t address; // of the function; for a sample, the counter's number
    uint64_t operand; // the call site, `this`, or the counter's value
    uint32_t stack;   // in units of 16 bytes, wrapping round
    uint16_t reach;   // in words
    uint8_t exceptions;
    uint8_t type; // enum record_type
};

struct record_reader {
    struct trace *trace;
    const struct traced_thread *thread;
    size_t next_block;
    uint64_t position, block_end; // in the file, after the buffer's words
    uint64_t time;
    uint64_t *words;
    size_t next_word, word_count;
};

// Returns false at the end, and then frees its buffer. A reader starts with only its first two
// fields.
bool record_read(struct record_reader *reader, struct trace_record *record);
void record_reader_free(struct record_reader *reader);

// The time after which no call or return is missing: 0 for a whole trace, and UINT64_MAX for one
// that was filtered, or lacks records that may be from any time.
uint64_t trace_complete_from(const struct trace *trace);

static inline bool trace_is_filtered(const struct trace_header *header)
{
    return header->max_depth || header->selects_functions;
}

// Appends "12 records were lost", and why.
void text_add_losses(struct text *text, const struct trace_header *header);
