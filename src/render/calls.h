// A trace's calls, written as they are replayed: as a tree, as JSON, or as the Trace Event format
// that Perfetto and chrome://tracing read.
#pragma once

#include "live/trace/replay.h"
#include "render/stream.h"
#include "report/json_writer.h"

struct call_writer {
    struct stream stream;
    struct json json;
    const struct traced_thread *thread; // of the last call
    bool names_threads;
};

// These three are for replay_tree, with a call_writer.
bool draw_call(void *writer, const struct shown_call *call);
bool write_call_json(void *writer, const struct shown_call *call);
bool write_call_chrome(void *writer, const struct shown_call *call);

// Closes the last thread of write_call_json.
void finish_calls_json(struct call_writer *writer);
void write_counters_chrome(struct call_writer *writer, const struct history *history, uint32_t pid);

// "f(./a) from main+0x27(./a)"
void text_add_call(struct text *text, const struct code_name *function,
                   const struct code_name *site);
