#include "render/long_view.h"

#include <inttypes.h>

enum {
    MIN_NOTES_COLUMN = 44,
    MIN_SIZE_WIDTH = 5,
};

// A member with rows of its own is as used as they are, and a twin adds nothing to its other half.
static void collect_used_bits(struct long_view *view, const struct report_row *rows, size_t count)
{
    ARRAY_EACH (row, rows, count) {
        if (row->row_count)
            collect_used_bits(view, row->rows, row->row_count);
        else if (row->kind != ROW_PADDING && !report_row_is_box(row) && report_row_is_placed(row) &&
                 !row->is_twin)
            spans_add(&view->used, report_row_span(row).start, report_row_span(row).end);
    }
}

void long_view_begin(struct page *page, struct long_view *view, const struct report *report)
{
    *view = (struct long_view){
        .report = report, .size_width = MAX(page_number_width(page, report->size), MIN_SIZE_WIDTH)};
    cache_marks_begin(&view->marks, report);
    collect_used_bits(view, report->rows, report->row_count);
    spans_merge(&view->used);
}

void long_view_free(struct long_view *view)
{
    VECTOR_FREE(&view->used);
    cache_marks_free(&view->marks);
}

// Padding shows no offset, and is not always drawn in address order, so it gets no mark.
void long_view_mark_line(struct page *page, struct long_view *view, const struct report_row *row,
                         unsigned level)
{
    if (row->kind == ROW_PADDING || !cache_marks_enter(&view->marks, row->offset))
        return;
    page_add(page, "  ");
    page_add_bars(page, level);
    page_set_style(page, STYLE_FAINT);
    cache_marks_add_line(page, &view->marks);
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
        (view->report->padding.bits == UNKNOWN && view->report->language == LANGUAGE_OTHER) ||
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

static void add_crossing(struct page *page, const struct long_view *view,
                         const struct report_row *row)
{
    SCOPED(text_free) struct text crossing = {0};
    enum style style = cache_marks_describe_crossing(&view->marks, report_row_span(row), &crossing);

    if (crossing.length == 0)
        return;
    page_set_style(page, style);
    text_printf(page->out, "  [%s]", crossing.data);
    page_set_style(page, STYLE_PLAIN);
}

void long_view_annotate(struct page *page, struct long_view *view, const struct report_row *row)
{
    if (row->kind == ROW_PADDING) {
        page_add(page, row->is_requested ? "  [asked for by alignas]" : "");
        return;
    }
    columns_add_stop(&view->columns, page->out);
    if (row->bit_size)
        text_printf(page->out, "%*" PRIu64 "b", (int)view->size_width - 1, row->bit_size);
    else
        page_add_number(page, row->size, view->size_width);
    if (row->kind == ROW_MEMBER) {
        page_add(page, "  ");
        page_add_name(page, row->readable_type ? row->readable_type : row->type);
    }
    if (report_row_is_placed(row))
        add_crossing(page, view, row);
    cache_marks_add_sharing(page, &view->marks, row);
}

void long_view_finish(struct page *page, struct long_view *view)
{
    const struct report *report = view->report;

    columns_align(&view->columns, page->out, MIN_NOTES_COLUMN);
    page_add(page, "\tsize ");
    page_add_number(page, report->size, 0);
    page_add(page, ", align ");
    page_add_number(page, report->align, 0);
    cache_marks_add_total(page, &view->marks, report->size);
    page_add_padding_totals(page, report->padding, report->deep_padding.bytes);
    page_add(page, "\n");
    if (report->file) {
        page_add(page, "\tdeclared at ");
        page_add_position(page, report);
        page_add(page, "\n");
    }
}
