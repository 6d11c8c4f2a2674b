// The result of `layoutdump diff`.
#pragma once

#include "gate/diff.h"
#include "render/page.h"
#include "report/json_writer.h"

void draw_diff(struct page *page, const struct diff *diff);
void write_diff(struct json *json, const struct diff *diff);

// These two fold a type that has changed only through another into that one. `failure` is set
// where the run itself fell short.
void write_diff_github(struct text *out, const struct diff *diff, const char *failure);
void write_diff_markdown(struct text *out, const struct diff *diff, const char *failure);
