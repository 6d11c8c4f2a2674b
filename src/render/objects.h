// What a trace says of classes, leaked objects and counters.
#pragma once

#include "live/trace/replay.h"
#include "render/page.h"
#include "report/json_writer.h"

// `top` limits the groups of leaks, here and below.
void draw_objects(struct page *page, const struct object_tracker *tracker, size_t top);
void draw_counters(struct page *page, const struct history *history);

// "classes", "leaks", "leak_groups" and "late_calls", in the object that is open.
void write_objects_json(struct json *json, const struct object_tracker *tracker, size_t top);

void write_trace_html(struct text *out, const char *path, const struct object_tracker *tracker,
                      const struct history *history, size_t top);
