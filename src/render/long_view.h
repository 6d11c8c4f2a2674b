// What --long adds to the diagram: sizes and types, unused bits, cache lines and totals.
#pragma once

#include "render/page.h"

struct long_view {
    const struct report *report;
    uint64_t line_size;
    uint64_t next_line; // the first cache line that has not been marked
    span_list used;
    uint64_t bits_reported; // unused bits before this one have their row
    VECTOR(const struct report_row *) synchronizers;
};

void long_view_begin(struct long_view *view, const struct report *report);
void long_view_free(struct long_view *view);

// Before and after a row's own line.
void long_view_mark_line(struct page *page, struct long_view *view, const struct report_row *row,
                         unsigned level);
void long_view_mark_unused_bits(struct page *page, struct long_view *view,
                                const struct report_row *row, unsigned level);

// Ends the line that began at `line_start` in the output, without the newline.
void long_view_annotate(struct page *page, const struct long_view *view,
                        const struct report_row *row, size_t line_start);
void long_view_add_totals(struct page *page, const struct long_view *view);
