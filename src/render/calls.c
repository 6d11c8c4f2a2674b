#include "render/calls.h"

#include "base/escape.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    // Beyond this the depth is given as a number, or a runaway recursion would print gigabytes.
    MAX_BARS = 1000,
};

static void add_code_name(struct text *text, const struct code_name *name)
{
    text_add_printable(text, name->text);
    text_add_char(text, '(');
    text_add_printable(text, name->module);
    text_add_char(text, ')');
}

void text_add_call(struct text *text, const struct code_name *function,
                   const struct code_name *site)
{
    add_code_name(text, function);
    text_add(text, " from ");
    add_code_name(text, site);
}

bool draw_call(void *context, const struct shown_call *call)
{
    struct call_writer *writer = context;
    struct text *out = writer->stream.text;

    if (call->is_exit && call->ending == ENDING_NEVER)
        return true;
    if (writer->names_threads && call->thread != writer->thread)
        text_printf(out, "%sthread %" PRIu32 " of process %" PRIu32 ":\n",
                    writer->thread ? "\n" : "", call->thread->tid, call->thread->process->pid);
    writer->thread = call->thread;
    if (call->depth > MAX_BARS)
        text_printf(out, "[%" PRIu32 "] ", call->depth);
    for (uint32_t i = 0; call->depth <= MAX_BARS && i < call->depth; i++)
        text_add(out, "| ");
    text_add(out, call->is_exit ? "`-> " : ",-< ");
    text_add_call(out, call->function, call->site);
    text_add_char(out, '\n');
    return stream_flush(&writer->stream);
}

void finish_calls_json(struct call_writer *writer)
{
    if (!writer->thread)
        return;
    json_end_list(&writer->json);
    json_end_object(&writer->json);
}

bool write_call_json(void *context, const struct shown_call *call)
{
    static const char *const endings[] = {
        [ENDING_RETURN] = "return", [ENDING_UNWOUND] = "unwound", [ENDING_NEVER] = "unfinished"};
    struct call_writer *writer = context;
    struct json *json = &writer->json;

    if (call->thread != writer->thread) {
        finish_calls_json(writer);
        json_begin_object(json, NULL);
        json_unsigned(json, "pid", call->thread->process->pid);
        json_unsigned(json, "tid", call->thread->tid);
        json_begin_list(json, "events");
    }
    writer->thread = call->thread;
    json_begin_object(json, NULL);
    json_string(json, "event", call->is_exit ? endings[call->ending] : "call");
    json_unsigned(json, "depth", call->depth);
    json_unsigned(json, "nanoseconds", call->time);
    json_string(json, "function", call->function->text);
    json_string(json, "module", call->function->module);
    json_string(json, "caller", call->site->text);
    json_string(json, "caller_module", call->site->module);
    json_end_object(json);
    return stream_flush(&writer->stream);
}

static void begin_event(struct json *json, const char *name, const char *phase,
                        uint64_t nanoseconds, uint32_t pid)
{
    char microseconds[32];

    (void)snprintf(microseconds, sizeof microseconds, "%" PRIu64 ".%03" PRIu64, nanoseconds / 1000,
                   nanoseconds % 1000);
    json_begin_object(json, NULL);
    json_string(json, "name", name);
    json_string(json, "ph", phase);
    json_literal(json, "ts", microseconds);
    json_unsigned(json, "pid", pid);
}

bool write_call_chrome(void *context, const struct shown_call *call)
{
    struct call_writer *writer = context;

    begin_event(&writer->json, call->function->text, call->is_exit ? "E" : "B", call->time,
                call->thread->process->pid);
    json_unsigned(&writer->json, "tid", call->thread->tid);
    json_end_object(&writer->json);
    return stream_flush(&writer->stream);
}

void write_counters_chrome(struct call_writer *writer, const struct history *history, uint32_t pid)
{
    VECTOR_EACH (series, &history->series)
        for (size_t i = 0; i < history->seconds.count && stream_flush(&writer->stream); i++) {
            const int64_t *values = (*series)->values.items;

            if (i > 0 && i + 1 < history->seconds.count && values[i] == values[i - 1])
                continue;
            begin_event(&writer->json, (*series)->name, "C",
                        (uint64_t)MIN(history->seconds.items[i] * 1e9, 1e18), pid);
            json_begin_object(&writer->json, "args");
            json_signed(&writer->json, "value", values[i]);
            json_end_object(&writer->json);
            json_end_object(&writer->json);
        }
}
