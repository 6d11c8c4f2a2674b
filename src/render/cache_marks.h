// What the long diagram and the source view say about cache lines.
#pragma once

#include "base/map.h"
#include "render/page.h"
#include "report/arms.h"

struct cache_marks {
    uint64_t line_size; // 0 for a target without a cache, which gets no marks
    uint64_t line;      // that the last row began in
    shared_line_list shared;
    struct map shared_by_row;
};

void cache_marks_begin(struct cache_marks *marks, const struct report *report);
void cache_marks_free(struct cache_marks *marks);

// Whether a row at this offset begins in another line than the row before. The next arm of a union
// can go back to an earlier one.
bool cache_marks_enter(struct cache_marks *marks, uint64_t offset);

// "--- cache line 1, from offset 64 ---", for the line that was entered.
void cache_marks_add_line(struct page *page, const struct cache_marks *marks);

// Adds "straddles cache lines 0-1" for a member that lies in several, and returns its style.
enum style cache_marks_describe_crossing(const struct cache_marks *marks, struct bit_span span,
                                         struct text *text);

// "  [shares cache line 0 with lock: false sharing?]", for an atomic or lock that does.
void cache_marks_add_sharing(struct page *page, const struct cache_marks *marks,
                             const struct report_row *row);

// ", cache lines 3"
void cache_marks_add_total(struct page *page, const struct cache_marks *marks, uint64_t size);
