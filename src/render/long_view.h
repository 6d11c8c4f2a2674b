// What --long adds to the diagram: sizes and types, unused bits, cache lines and totals.
#pragma once

#include "render/cache_marks.h"
#include "render/columns.h"

struct long_view {
    const struct report *report;
    struct cache_marks marks;
    struct columns columns;
    unsigned size_width;
    span_list used;
    uint64_t bits_reported; // unused bits before this one have their row
};

void long_view_begin(struct page *page, struct long_view *view, const struct report *report);
void long_view_free(struct long_view *view);

// Before and after a row's own line.
void long_view_mark_line(struct page *page, struct long_view *view, const struct report_row *row,
                         unsigned level);
void long_view_mark_unused_bits(struct page *page, struct long_view *view,
                                const struct report_row *row, unsigned level);

// Ends the row's line, without the newline.
void long_view_annotate(struct page *page, struct long_view *view, const struct report_row *row);

// Lines up the annotations, and adds the totals.
void long_view_finish(struct page *page, struct long_view *view);
