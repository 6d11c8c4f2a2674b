#include "render/source.h"

#include "render/advice.h"
#include "render/cache_marks.h"
#include "render/columns.h"
#include "report/listing.h"

#include <inttypes.h>

enum {
    INDENT = 4,
    MIN_COMMENT_COLUMN = 33,
    MAX_ALIGNED_HEADING = 60, // a longer one does not push the comments of the members aside
    MIN_NUMBER_WIDTH = 3,
};

struct source_view {
    struct page *page;
    struct cache_marks marks;
    struct columns columns;
    unsigned number_width;
    bool has_bit_fields; // so that offsets need room for a bit's number
};

// How deep a line stands. What the declaration itself does not hold, such as the members of a base,
// is commented out from `comment_level` on.
struct nesting {
    unsigned level;
    unsigned comment_level; // 0 outside comments
    bool is_elsewhere;      // in a body that is no part of the object
};

static void begin_line(const struct source_view *view, struct nesting nesting)
{
    unsigned outside = nesting.comment_level ? nesting.comment_level : nesting.level;

    text_printf(view->page->out, "%*s%s%*s", (int)(INDENT * outside), "",
                nesting.comment_level ? "// " : "", (int)(INDENT * (nesting.level - outside)), "");
}

static void begin_comment(struct page *page, enum style style)
{
    page_set_style(page, style);
    page_add(page, "/* ");
}

static void end_comment(struct page *page)
{
    page_add(page, " */");
    page_set_style(page, STYLE_PLAIN);
}

static void add_commented_name(struct page *page, const char *name)
{
    SCOPED(text_free) struct text defused = {0};

    text_add_commented(&defused, name);
    page_add_name(page, text_string(&defused));
}

static void add_gap_size(struct page *page, bool is_tail, uint64_t bits, bool in_bits)
{
    page_add(page, is_tail ? "tail: " : "hole: ");
    if (in_bits)
        page_add_count(page, bits);
    else
        page_add_number(page, bits / 8, 0);
    page_add(page, in_bits ? " bits" : " bytes");
}

static void draw_gap(const struct source_view *view, const struct listing_row *gap,
                     struct nesting nesting)
{
    begin_line(view, nesting);
    begin_comment(view->page, STYLE_PADDING);
    add_gap_size(view->page, gap->kind == LISTING_TAIL, gap->bits, gap->is_bit_field);
    page_add(view->page, gap->is_in_arm ? ", in this arm" : "");
    end_comment(view->page);
    page_add(view->page, "\n");
}

static void add_arm_tail(struct page *page, struct bit_span tail)
{
    struct padding unused = span_as_padding(tail);

    begin_comment(page, STYLE_PADDING);
    if (unused.bits)
        add_gap_size(page, false, unused.bits, true);
    page_add(page, unused.bits && unused.bytes ? ", " : "");
    if (unused.bytes)
        add_gap_size(page, true, 8 * unused.bytes, false);
    page_add(page, ", in this arm");
    end_comment(page);
}

static uint64_t in_bytes(uint64_t bits)
{
    return bits == UNKNOWN ? UNKNOWN : bits / 8;
}

static void add_position(struct source_view *view, const struct listing_row *row)
{
    struct page *page = view->page;

    columns_add_stop(&view->columns, page->out);
    begin_comment(page, STYLE_FAINT);
    page_add_number(page, in_bytes(row->start), view->number_width);
    if (row->is_bit_field && row->start != UNKNOWN)
        text_printf(page->out, ".%u ", (unsigned)(row->start % 8));
    else
        page_add(page, view->has_bit_fields ? "   " : " ");
    if (row->is_bit_field)
        text_printf(page->out, "%*" PRIu64 "b", (int)view->number_width - 1, row->bits);
    else
        page_add_number(page, in_bytes(row->bits), view->number_width);
    end_comment(page);
}

static void add_remark(struct page *page, enum style style, const char *remark)
{
    page_add(page, " ");
    begin_comment(page, style);
    add_commented_name(page, remark);
    end_comment(page);
}

static void add_remarks(const struct source_view *view, const struct listing_row *row)
{
    SCOPED(text_free) struct text crossing = {0};

    if (row->note)
        add_remark(view->page, STYLE_FAINT, row->note);
    if (row->is_moved)
        add_remark(view->page, STYLE_HEADING, "moved");
    if (row->closing || row->kind == LISTING_VARIANT || row->start == UNKNOWN ||
        row->bits == UNKNOWN)
        return;

    enum style style = cache_marks_describe_crossing(
        &view->marks, (struct bit_span){row->start, row->start + row->bits}, &crossing);
    if (crossing.length)
        add_remark(view->page, style, crossing.data);
}

static void draw_filler(struct source_view *view, const char *filler, struct nesting nesting)
{
    if (!filler)
        return;
    begin_line(view, nesting);
    page_add(view->page, filler);
    columns_add_stop(&view->columns, view->page->out);
    begin_comment(view->page, STYLE_FAINT);
    page_add(view->page, "not recorded; it keeps the offsets");
    end_comment(view->page);
    page_add(view->page, "\n");
}

static void draw_cache_line(struct source_view *view, const struct listing_row *row,
                            struct nesting nesting)
{
    if (!cache_marks_enter(&view->marks, in_bytes(row->start)))
        return;
    begin_line(view, nesting);
    begin_comment(view->page, STYLE_FAINT);
    cache_marks_add_line(view->page, &view->marks);
    end_comment(view->page);
    page_add(view->page, "\n");
}

static void draw_row(struct source_view *view, const struct listing_row *row,
                     struct nesting nesting);

static void draw_body(struct source_view *view, const struct listing_row *box,
                      struct nesting nesting)
{
    nesting.level++;
    nesting.is_elsewhere |= box->is_elsewhere;
    ARRAY_EACH (row, box->rows, box->row_count) {
        if (row->kind == LISTING_HOLE || row->kind == LISTING_TAIL)
            draw_gap(view, row, nesting);
        else
            draw_row(view, row, nesting);
    }
    draw_filler(view, box->last_filler, nesting);
}

static void draw_row(struct source_view *view, const struct listing_row *row,
                     struct nesting nesting)
{
    struct page *page = view->page;

    draw_filler(view, row->filler, nesting);
    if (!nesting.is_elsewhere)
        draw_cache_line(view, row, nesting);
    if (row->label && !nesting.comment_level)
        text_printf(page->out, "%*s%s\n", (int)(INDENT * (nesting.level - 1)), "", row->label);
    if (!nesting.comment_level && (row->kind == LISTING_BASE || row->kind == LISTING_HIDDEN))
        nesting.comment_level = nesting.level;
    begin_line(view, nesting);
    page_add_name(page, row->text);
    if (!nesting.is_elsewhere) {
        add_position(view, row);
        add_remarks(view, row);
    }
    if (row->closing) {
        page_add(page, "\n");
        draw_body(view, row, nesting);
        begin_line(view, nesting);
        page_add_name(page, row->closing);
    }
    if (row->arm_tail.start < row->arm_tail.end) {
        if (row->closing)
            columns_add_stop(&view->columns, page->out);
        else
            page_add(page, " ");
        add_arm_tail(page, row->arm_tail);
    }
    page_add(page, "\n");
}

static void draw_heading(struct source_view *view, const struct report *report)
{
    struct page *page = view->page;
    const struct listing *listing = report->listing;

    page_set_style(page, STYLE_HEADING);
    page_add_name(page, listing->whole.text);
    page_set_style(page, STYLE_PLAIN);
    if (strlen(listing->whole.text) <= MAX_ALIGNED_HEADING)
        columns_add_stop(&view->columns, page->out);
    else
        page_add(page, " ");
    begin_comment(page, STYLE_FAINT);
    page_add_number(page, listing->size, 0);
    page_add(page, " bytes, align ");
    page_add_number(page, report->align, 0);
    if (report->file) {
        page_add(page, ", ");
        add_commented_name(page, report->file);
    }
    if (report->file && report->line)
        text_printf(page->out, ":%" PRIu32, report->line);
    if (report->layout_count > 1) {
        text_printf(page->out, ", layout %zu of %zu, from ", report->layout_number,
                    report->layout_count);
        add_commented_name(page, report->input);
    }
    end_comment(page);
    if (listing->whole.note)
        add_remark(page, STYLE_FAINT, listing->whole.note);
    page_add(page, "\n");
}

// A new order changes the padding between the members, and none of that inside them.
static void draw_totals(const struct source_view *view, const struct report *report)
{
    struct page *page = view->page;
    const struct listing *listing = report->listing;
    uint64_t deep = report->deep_padding.bytes;

    if (listing->is_reordered && deep != UNKNOWN)
        deep = deep + listing->padding.bytes - report->padding.bytes;
    begin_line(view, (struct nesting){.level = 1});
    begin_comment(page, STYLE_FAINT);
    page_add(page, "size ");
    page_add_number(page, listing->size, 0);
    cache_marks_add_total(page, &view->marks, listing->size);
    page_add_padding_totals(page, listing->padding, deep);
    end_comment(page);
    page_add(page, "\n");
}

static bool holds_bit_fields(const struct listing_row *box)
{
    ARRAY_EACH (row, box->rows, box->row_count)
        if ((row->kind == LISTING_MEMBER && row->is_bit_field) || holds_bit_fields(row))
            return true;
    return false;
}

void draw_source(struct page *page, const struct report *report)
{
    const struct listing *listing = report->listing;
    struct source_view view = {
        .page = page,
        .marks = {.line_size = report->cache_line},
        .number_width = MAX(page_number_width(page, listing->size), MIN_NUMBER_WIDTH),
        .has_bit_fields = holds_bit_fields(&listing->whole),
    };

    page_begin_block(page);
    if (report->reorder)
        draw_advice_comments(page, report);
    page_add(page, listing->is_under_pragma ? "#pragma pack(push, 1)\n" : "");
    draw_heading(&view, report);
    draw_body(&view, &listing->whole, (struct nesting){0});
    draw_totals(&view, report);
    page_add_name(page, listing->whole.closing);
    page_add(page, listing->is_under_pragma ? "\n#pragma pack(pop)\n" : "\n");
    columns_align(&view.columns, page->out, MIN_COMMENT_COLUMN);
}
