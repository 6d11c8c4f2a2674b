#include "render/long_view.h"

#include <inttypes.h>

enum {
    NOTES_COLUMN = 44,
    TAB_WIDTH = 8,
};

static uint64_t last_line(const struct long_view *view, const struct report_row *row)
{
    return (MAX(bits_to_bytes(report_row_span(row).end), row->offset + 1) - 1) / view->line_size;
}

static void collect_rows(struct long_view *view, const struct report_row *rows, size_t count,
                         bool is_in_lock)
{
    ARRAY_EACH (row, rows, count) {
        if (row->is_synchronizer && report_row_is_placed(row) && !is_in_lock)
            VECTOR_PUSH(&view->synchronizers, row);
        if (row->row_count)
            collect_rows(view, row->rows, row->row_count, is_in_lock || row->is_synchronizer);
        else if (row->kind < ROW_PADDING && report_row_is_placed(row))
            spans_add(&view->used, report_row_span(row).start, report_row_span(row).end);
    }
}

void long_view_begin(struct long_view *view, const struct report *report)
{
    *view = (struct long_view){.report = report, .line_size = report->cache_line, .next_line = 1};
    collect_rows(view, report->rows, report->row_count, false);
    spans_merge(&view->used);
}

void long_view_free(struct long_view *view)
{
    VECTOR_FREE(&view->used);
    VECTOR_FREE(&view->synchronizers);
}

void long_view_mark_line(struct page *page, struct long_view *view, const struct report_row *row,
                         unsigned level)
{
    uint64_t line = row->offset / view->line_size;

    if (row->offset == UNKNOWN || line < view->next_line)
        return;
    view->next_line = line + 1;
    page_add(page, "  ");
    page_add_bars(page, level);
    page_set_style(page, STYLE_FAINT);
    text_printf(page->out, "--- cache line %" PRIu64 ", from offset ", line);
    page_add_number(page, line * view->line_size, 0);
    page_add(page, " ---");
    page_set_style(page, STYLE_PLAIN);
    page_add(page, "\n");
}

// Counts the bits up to the next used one that are not part of a padding row.
void long_view_mark_unused_bits(struct page *page, struct long_view *view,
                                const struct report_row *row, unsigned level)
{
    uint64_t end = report_row_span(row).end;
    size_t next = spans_search(&view->used, end);

    if (!row->bit_size || !report_row_is_placed(row) || end < view->bits_reported ||
        spans_overlap(&view->used, end, end + 1))
        return;

    uint64_t until = next < view->used.count ? view->used.items[next].start : align_up(end, 8);
    uint64_t whole_bytes = until / 8 > bits_to_bytes(end) ? until / 8 - bits_to_bytes(end) : 0;
    view->bits_reported = until;
    if (until - end == 8 * whole_bytes)
        return;
    page_add(page, "  ");
    page_add_bars(page, level);
    page_set_style(page, STYLE_PADDING);
    text_printf(page->out, "<unused bits> (nbits=%" PRIu64 ")", until - end - 8 * whole_bytes);
    page_set_style(page, STYLE_PLAIN);
    page_add(page, "\n");
}

static void pad_to_notes(struct page *page, size_t line_start)
{
    const char *line = page->out->data + line_start;
    size_t column = TAB_WIDTH + strlen(line + strcspn(line, "\t")) - 1;

    do
        page_add(page, " ");
    while (++column < NOTES_COLUMN);
}

static void warn_of_sharing(struct page *page, const struct long_view *view,
                            const struct report_row *row)
{
    bool is_listed = false;
    const struct report_row *neighbour = NULL;

    VECTOR_EACH (other, &view->synchronizers) {
        is_listed |= *other == row;
        if (!neighbour && *other != row && (*other)->offset != row->offset &&
            (*other)->offset / view->line_size <= last_line(view, row) &&
            row->offset / view->line_size <= last_line(view, *other))
            neighbour = *other;
    }
    if (!is_listed || !neighbour)
        return;
    text_printf(page->out, "  [shares cache line %" PRIu64 " with ",
                MAX(row->offset, neighbour->offset) / view->line_size);
    page_add_name(page, neighbour->name);
    page_add(page, ": false sharing?]");
}

void long_view_annotate(struct page *page, const struct long_view *view,
                        const struct report_row *row, size_t line_start)
{
    if (row->kind == ROW_PADDING) {
        page_add(page, row->is_requested ? "  [asked for by alignas]" : "");
        return;
    }
    pad_to_notes(page, line_start);
    if (row->bit_size)
        text_printf(page->out, "%4" PRIu64 "b", row->bit_size);
    else
        page_add_number(page, row->size, 5);
    if (row->kind == ROW_MEMBER) {
        page_add(page, "  ");
        page_add_name(page, row->readable_type ? row->readable_type : row->type);
    }
    if (!report_row_is_placed(row))
        return;

    // A member that is larger than a line cannot help crossing one.
    bool straddles = last_line(view, row) > row->offset / view->line_size;
    bool is_warning = (straddles && row->size <= view->line_size) || row->is_synchronizer;
    page_set_style(page, is_warning ? STYLE_WARNING : STYLE_FAINT);
    if (straddles)
        text_printf(page->out, "  [%s cache lines %" PRIu64 "-%" PRIu64 "]",
                    row->size <= view->line_size ? "straddles" : "spans",
                    row->offset / view->line_size, last_line(view, row));
    if (row->is_synchronizer)
        warn_of_sharing(page, view, row);
    page_set_style(page, STYLE_PLAIN);
}

static void add_total(struct page *page, const char *label, uint64_t number)
{
    page_add(page, label);
    page_add_number(page, number, 0);
}

void long_view_add_totals(struct page *page, const struct long_view *view)
{
    const struct report *report = view->report;

    add_total(page, "\tsize ", report->size);
    add_total(page, ", align ", report->align);
    add_total(page, ", cache lines ",
              report->size == UNKNOWN ? UNKNOWN
                                      : (report->size + view->line_size - 1) / view->line_size);
    add_total(page, "; padding ", report->padding.bytes);
    add_total(page, ", unused bits ", report->padding.bits);
    add_total(page, ", deep padding ", report->deep_padding.bytes);
    page_add(page, "\n");
    if (report->file) {
        page_add(page, "\tdeclared at ");
        page_add_position(page, report);
        page_add(page, "\n");
    }
}
