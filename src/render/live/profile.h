// A trace's profile: as a table, as JSON, or as the folded stacks that flame graph tools read.
#pragma once

#include "live/trace/profile.h"
#include "render/page.h"
#include "render/stream.h"
#include "report/json_writer.h"

// These two show the first `top` functions.
void draw_profile(struct page *page, const struct profile *profile, size_t top);

// "functions", in the object that is open.
void write_profile_json(struct json *json, const struct profile *profile, size_t top);

// "main;parse;read_token 1520": each stack, outermost first, and its self time in nanoseconds.
void write_folded_stacks(const struct stream *stream, const struct profile *profile);
