#include "gate/holes.h"

#include <inttypes.h>

enum {
    MAX_HOLES_NAMED = 8,
};

struct occupancy {
    span_list used;
    struct map by_end;    // the name of a member that ends at each bit
    struct map requested; // offsets of padding rows
    span_list padding;
};

static void mark_occupied(struct occupancy *occupancy, const struct report_row *rows, size_t count)
{
    ARRAY_EACH (row, rows, count) {
        if (report_row_is_box(row)) {
            mark_occupied(occupancy, row->rows, row->row_count);
        } else if (row->kind == ROW_PADDING) {
            spans_add(&occupancy->padding, 8 * row->offset, 8 * (row->offset + row->size));
            if (row->is_requested && row + 1 < rows + count)
                map_add(&occupancy->requested, row->offset);
        } else if (report_row_is_placed(row)) {
            struct bit_span span = report_row_span(row);

            spans_add(&occupancy->used, span.start, span.end);
            if (span.end > span.start)
                map_put(&occupancy->by_end, span.end, row->name ? row->name : "{vfptr}");
        }
    }
}

// Whole bytes count only where a padding row vouches for them.
void list_holes(const struct report *report, hole_list *holes)
{
    struct occupancy occupancy = {0};

    mark_occupied(&occupancy, report->rows, report->row_count);
    spans_merge(&occupancy.used);
    spans_merge(&occupancy.padding);
    for (size_t i = 0; report->size != UNKNOWN && i <= occupancy.used.count; i++) {
        uint64_t start = i ? occupancy.used.items[i - 1].end : 0;
        uint64_t end = i < occupancy.used.count ? occupancy.used.items[i].start : 8 * report->size;
        uint64_t first = bits_to_bytes(start);
        uint64_t bytes = end / 8 > first ? end / 8 - first : 0;
        struct hole hole = {map_get(&occupancy.by_end, start),
                            first,
                            {bytes, end - start - 8 * bytes},
                            map_has(&occupancy.requested, first),
                            false};

        if (end > start &&
            (bytes == 0 || spans_overlap(&occupancy.padding, 8 * first, 8 * first + 1)))
            VECTOR_PUSH(holes, hole);
    }
    VECTOR_FREE(&occupancy.used);
    VECTOR_FREE(&occupancy.padding);
    map_free(&occupancy.by_end);
    map_free(&occupancy.requested);
}

static void add_amount(struct text *text, struct padding amount)
{
    if (amount.bytes)
        text_printf(text, "%" PRIu64 " byte%s%s", amount.bytes, plural(amount.bytes),
                    amount.bits ? " and " : "");
    if (amount.bits)
        text_printf(text, "%" PRIu64 " bit%s", amount.bits, plural(amount.bits));
}

static void add_separator(struct text *text)
{
    text_add(text, text_last(text) == '\'' || ends_with(text_string(text), "start") ? ", " : ": ");
}

void text_add_holes(struct text *text, const hole_list *holes, bool counts_bits)
{
    size_t named = 0;

    VECTOR_EACH (hole, holes) {
        if (hole->is_accepted || (!hole->unused.bytes && !counts_bits) || ++named > MAX_HOLES_NAMED)
            continue;
        add_separator(text);
        add_amount(text, (struct padding){hole->unused.bytes, counts_bits ? hole->unused.bits : 0});
        if (hole->after)
            text_printf(text, " after '%s'", hole->after);
        else
            text_add(text, " at the start");
    }
    if (named > MAX_HOLES_NAMED)
        text_printf(text, ", and %zu more gaps", named - MAX_HOLES_NAMED);
}

static void add_inner_holes(struct text *text, const struct report_row *rows, size_t count)
{
    ARRAY_EACH (row, rows, count) {
        if (report_row_is_box(row)) {
            add_inner_holes(text, row->rows, row->row_count);
        } else if (row->inner_padding_bits && row->name) {
            add_separator(text);
            add_amount(text,
                       (struct padding){row->inner_padding_bits / 8, row->inner_padding_bits % 8});
            text_printf(text, " inside '%s'", row->name);
        }
    }
}

void text_add_inner_holes(struct text *text, const struct report *report)
{
    add_inner_holes(text, report->rows, report->row_count);
}
