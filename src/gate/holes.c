#include "gate/holes.h"

#include <inttypes.h>

enum {
    MAX_HOLES_NAMED = 8,
};

struct occupancy {
    span_list used;
    struct map by_end; // the name of a member that ends at each bit
    span_list padding;
};

static void mark_occupied(struct occupancy *occupancy, const struct report_row *rows, size_t count)
{
    ARRAY_EACH (row, rows, count) {
        if (report_row_is_box(row)) {
            mark_occupied(occupancy, row->rows, row->row_count);
        } else if (row->kind == ROW_PADDING) {
            spans_add(&occupancy->padding, 8 * row->offset, 8 * (row->offset + row->size));
        } else if (report_row_is_placed(row) && !row->is_twin) {
            struct bit_span span = report_row_span(row);

            spans_add(&occupancy->used, span.start, span.end);
            if (span.end > span.start)
                map_put(&occupancy->by_end, span.end,
                        hidden_field_name(row->kind) ? hidden_field_name(row->kind) : row->name);
        }
    }
}

// Whole bytes count only where a padding row vouches for them.
void list_holes(const struct report *report, bool counts_each_arm, hole_list *holes)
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
                            false,
                            false,
                            false};

        if (end > start &&
            (bytes == 0 || spans_overlap(&occupancy.padding, 8 * first, 8 * first + 1)))
            VECTOR_PUSH(holes, hole);
    }
    if (counts_each_arm && report->each_arm)
        ARRAY_EACH (gap, report->each_arm->gaps, report->each_arm->gap_count)
            VECTOR_PUSH(holes, (struct hole){gap->member, gap->offset, gap->unused, true,
                                             gap->is_inside, false});
    VECTOR_FREE(&occupancy.used);
    VECTOR_FREE(&occupancy.padding);
    map_free(&occupancy.by_end);
}

// An early snapshot says nothing of arms.
struct padding_totals padding_totals_of(const struct report *report, bool counts_each_arm)
{
    if (!counts_each_arm)
        return (struct padding_totals){report->padding.bytes, report->deep_padding};
    if (!report->each_arm)
        return (struct padding_totals){UNKNOWN, {UNKNOWN, UNKNOWN}};
    return (struct padding_totals){report->each_arm->bytes, report->each_arm->deep};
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
    text_add(text, strstr(text_string(text), ": ") ? ", " : ": ");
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
            text_printf(text, " %s '%s'", hole->is_inside ? "inside" : "after", hole->after);
        else
            text_add(text, " at the start");
        text_add(text, hole->is_in_arm ? " in one arm" : "");
    }
    if (named > MAX_HOLES_NAMED)
        text_printf(text, ", and %zu more gaps", named - MAX_HOLES_NAMED);
}

static void add_inner_holes(struct text *text, const struct report_row *rows, size_t count)
{
    ARRAY_EACH (row, rows, count) {
        if (report_row_is_box(row)) {
            add_inner_holes(text, row->rows, row->row_count);
        } else if (row->inner_padding_bits && row->name && !row->is_twin) {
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
