// The parts of a plain HTML report: tables, and a small chart for each series. It needs no network,
// and no script but the one that sorts tables.
#pragma once

#include "base/series.h"
#include "base/text.h"

void report_page_begin(struct text *out, const char *title);
void report_page_end(struct text *out);

// <tag>text</tag>
void report_page_add(struct text *out, const char *tag, const char *text);

// `headings` ends in NULL. Rows are then added as <tr>, and the caller closes the table.
void report_page_begin_table(struct text *out, const char *const *headings);

// A cell that sorts by its number; "?" for UINT64_MAX.
void report_page_add_number(struct text *out, const char *prefix, uint64_t number);

// The first `most` series, in their order.
void report_page_add_charts(struct text *out, const struct history *history, size_t most);
