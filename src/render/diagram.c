#include "render/diagram.h"

#include "render/long_view.h"

#include <inttypes.h>

static void begin_row(struct page *page, uint64_t offset, const char *mark, unsigned level)
{
    page_add_number(page, offset, 2);
    page_add(page, mark);
    page_add_bars(page, level);
}

static void draw_edge(struct page *page, unsigned level)
{
    page_add_bars(page, level);
    page_add(page, "+---\n");
}

// Bits count from the aligned unit of the declared type, or from the field's first byte where it
// straddles two units.
static uint64_t bit_field_unit(const struct report_row *row)
{
    if (row->offset == UNKNOWN || row->size == UNKNOWN || row->size == 0)
        return row->offset;

    uint64_t unit = row->offset / row->size * row->size;
    return row->bit_offset + row->bit_size <= 8 * (unit + row->size) ? unit : row->offset;
}

static void draw_member(struct page *page, const struct report_row *row, unsigned level)
{
    uint64_t unit = row->bit_size ? bit_field_unit(row) : row->offset;

    begin_row(page, unit, row->bit_size ? "." : "", level);
    if (row->class_name && !page->is_long) { // --long has a column for every member's type
        page_add_name(page, row->class_name);
        page_add(page, " ");
    }
    page_add_name(page, row->name && *row->name ? row->name : "<unnamed>");
    if (row->bit_size && unit == UNKNOWN)
        text_printf(page->out, " (bitstart=?,nbits=%" PRIu64 ")", row->bit_size);
    else if (row->bit_size)
        text_printf(page->out, " (bitstart=%" PRIu64 ",nbits=%" PRIu64 ")",
                    row->bit_offset - 8 * unit, row->bit_size);
    else if (row->size == UNKNOWN)
        page_add(page, " (size=?)");
}

// `view` is NULL without --long.
static void draw_rows(struct page *page, struct long_view *view, const struct report_row *rows,
                      size_t count, unsigned level);

static void draw_box(struct page *page, struct long_view *view, const struct report_row *row,
                     unsigned level)
{
    if (row->kind == ROW_VIRTUAL_BASE)
        page_add_bars(page, level);
    else
        begin_row(page, row->offset, "", level);
    page_add(page, row->kind == ROW_BASE      ? "+--- (base class "
                   : row->kind == ROW_VARIANT ? "+--- (variant "
                                              : "+--- (virtual base ");
    page_add_name(page, page->is_long && row->readable_type ? row->readable_type : row->name);
    if (row->value) {
        page_add(page, " = ");
        page_add_name(page, row->value);
    }
    page_add(page, ")\n");
    if (row->is_opaque) {
        begin_row(page, row->offset, "", level + 1);
        page_add(page, "<opaque> (size=?)\n");
    }
    draw_rows(page, view, row->rows, row->row_count, level + 1);
    draw_edge(page, level);
}

static void draw_padding(struct page *page, const struct report_row *row, unsigned level)
{
    page_add(page, "  ");
    page_add_bars(page, level);
    page_set_style(page, STYLE_PADDING);
    page_add(page, "<alignment member> (size=");
    page_add_number(page, row->size, 0);
    page_add(page, ")");
    page_set_style(page, STYLE_PLAIN);
}

// An expanded member's rows follow it, one level deeper.
static void draw_leaf(struct page *page, struct long_view *view, const struct report_row *row,
                      unsigned level)
{
    if (row->kind == ROW_PADDING) {
        draw_padding(page, row, level);
    } else if (row->kind == ROW_VTORDISP) {
        begin_row(page, row->offset, "", MAX(level, 1));
        page_add(page, row->size == UNKNOWN ? "(possible vtordisp" : "(vtordisp");
        page_add(page, " for vbase ");
        page_add_name(page, row->name);
        page_add(page, ")");
    } else if (hidden_field_name(row->kind)) {
        begin_row(page, row->offset, "", level);
        page_add(page, hidden_field_name(row->kind));
    } else {
        draw_member(page, row, level);
    }
    if (view)
        long_view_annotate(page, view, row);
    page_add(page, "\n");
    if (view)
        long_view_mark_unused_bits(page, view, row, level);
    draw_rows(page, view, row->rows, row->row_count, level + 1);
}

static void draw_rows(struct page *page, struct long_view *view, const struct report_row *rows,
                      size_t count, unsigned level)
{
    ARRAY_EACH (row, rows, count) {
        if (view)
            long_view_mark_line(page, view, row, level);
        if (!report_row_is_box(row))
            draw_leaf(page, view, row, level);
        else if (row->kind == ROW_MEMBER)
            draw_rows(page, view, row->rows, row->row_count, level);
        else
            draw_box(page, view, row, level);
    }
}

static void draw_origin(struct page *page, const struct report *report)
{
    page_begin_block(page);
    page_add_name(page, report->name);
    text_printf(page->out, ": conflict: layout %zu of %zu, from ", report->layout_number,
                report->layout_count);
    page_add_name(page, report->input);
    if (report->unit) {
        page_add(page, ", unit ");
        page_add_name(page, report->unit);
    }
    if (report->file) {
        page_add(page, ", declared at ");
        page_add_position(page, report);
    }
    page_add(page, "\n");
}

static void draw_generated(struct page *page, const struct report *report)
{
    page_begin_block(page);
    page_add_name(page, report->name);
    page_add(page, report->generated_count ? " generated:\n size\t| kind                | name\n"
                                           : " generated: nothing\n");
    ARRAY_EACH (item, report->generated, report->generated_count) {

        page_add_number(page, item->size, 5);
        text_printf(page->out, "\t| %-19s | ", item->kind);
        page_add_name(page, item->name);
        if (item->variant)
            text_printf(page->out, " [%s]", item->variant);
        page_add(page, !item->is_function || !item->is_implicit ? "\n"
                       : item->symbol                           ? " (implicit)\n"
                                                                : " (implicit, no symbol)\n");
    }
}

void draw_type(struct page *page, const struct report *report)
{
    size_t main_count = 0;
    SCOPED(long_view_free) struct long_view details = {0};
    struct long_view *view = page->is_long ? &details : NULL;

    while (main_count < report->row_count && report->rows[main_count].kind != ROW_VIRTUAL_BASE &&
           report->rows[main_count].kind != ROW_VTORDISP)
        main_count++;
    page_begin_block(page);
    if (view)
        long_view_begin(page, view, report);
    page_set_style(page, STYLE_HEADING);
    page_add(page, "class ");
    page_add_name(page, report->name);
    page_add(page, "\tsize(");
    page_add_number(page, report->size, 0);
    page_add(page, "):");
    page_set_style(page, STYLE_PLAIN);
    page_add(page, "\n");
    draw_edge(page, 0);
    draw_rows(page, view, report->rows, main_count, 1);
    draw_edge(page, 0);
    if (main_count < report->row_count)
        draw_rows(page, view, report->rows + main_count, report->row_count - main_count, 0);
    if (view)
        long_view_finish(page, view);

    if (report->has_vftables)
        draw_vftables(page, report);
    if (report->has_generated)
        draw_generated(page, report);
    if (report->layout_count > 1)
        draw_origin(page, report);
}
