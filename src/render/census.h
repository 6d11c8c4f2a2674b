// A census as text, JSON or HTML. Instances can be millions, so the output is flushed on the way.
#pragma once

#include "base/series.h"
#include "live/census/census.h"
#include "render/page.h"
#include "render/stream.h"
#include "report/json_writer.h"

struct census_view {
    struct census *census;
    const struct history *history; // NULL for a single count
    struct stream stream;
    size_t top; // how many classes, candidates and series to show
};

void draw_census(struct page *page, const struct census_view *view);
void write_census_json(const struct census_view *view);
void write_census_html(const struct census_view *view);

// "seconds" and "series", in the object that is open.
void write_history(struct json *json, const struct history *history, size_t top);

// "age >= 18: broken by 2 of 4000 instances of Customer"
char *describe_assertion(const struct assertion *assertion);

// "heap: 9600 live bytes, of which ..."
char *describe_heap(const struct census *census);

// "table", or beside a namesake "table (a.c:4)"
char *describe_class(const struct census_row *row);
