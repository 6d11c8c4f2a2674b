#include "render/cache_marks.h"

#include <inttypes.h>

void cache_marks_begin(struct cache_marks *marks, const struct report *report)
{
    *marks = (struct cache_marks){.line_size = report->cache_line};
    list_shared_lines(report, &marks->shared);
    VECTOR_EACH (shared, &marks->shared)
        map_put(&marks->shared_by_row, (uintptr_t)shared->row, shared);
}

void cache_marks_free(struct cache_marks *marks)
{
    VECTOR_FREE(&marks->shared);
    map_free(&marks->shared_by_row);
}

bool cache_marks_enter(struct cache_marks *marks, uint64_t offset)
{
    if (!marks->line_size || offset == UNKNOWN || offset / marks->line_size == marks->line)
        return false;
    marks->line = offset / marks->line_size;
    return true;
}

void cache_marks_add_line(struct page *page, const struct cache_marks *marks)
{
    text_printf(page->out, "--- cache line %" PRIu64 ", from offset ", marks->line);
    page_add_number(page, marks->line * marks->line_size, 0);
    page_add(page, " ---");
}

enum style cache_marks_describe_crossing(const struct cache_marks *marks, struct bit_span span,
                                         struct text *text)
{
    uint64_t line_bits = 8 * marks->line_size;
    // A member that is larger than a line cannot help crossing one.
    bool could_fit = span.end - span.start <= line_bits;

    if (line_bits && span.start < span.end && span.start / line_bits < (span.end - 1) / line_bits)
        text_printf(text, "%s cache lines %" PRIu64 "-%" PRIu64, could_fit ? "straddles" : "spans",
                    span.start / line_bits, (span.end - 1) / line_bits);
    return could_fit ? STYLE_WARNING : STYLE_FAINT;
}

void cache_marks_add_sharing(struct page *page, const struct cache_marks *marks,
                             const struct report_row *row)
{
    const struct shared_line *shared = map_get(&marks->shared_by_row, (uintptr_t)row);

    if (!shared)
        return;
    page_set_style(page, STYLE_WARNING);
    text_printf(page->out, "  [shares cache line %" PRIu64 " with ", shared->line);
    page_add_name(page, shared->neighbour->name);
    page_add(page, ": false sharing?]");
    page_set_style(page, STYLE_PLAIN);
}

void cache_marks_add_total(struct page *page, const struct cache_marks *marks, uint64_t size)
{
    if (!marks->line_size)
        return;
    page_add(page, ", cache lines ");
    page_add_count(page,
                   size == UNKNOWN ? UNKNOWN : (size + marks->line_size - 1) / marks->line_size);
}
