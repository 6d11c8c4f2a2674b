// Two rows can be live together unless the innermost box that holds both is a union. So each box
// that is no union pairs up the atomics of its different rows, by the cache lines that they touch:
//
//   struct { atomic a; union { atomic b; atomic c; }; }      a with b, a with c, never b with c
#include "report/arms.h"

struct synchronizer {
    struct shared_line shared;
    size_t holder; // which row of the box in hand it lies in
};

struct pairing {
    uint64_t line_size;
    VECTOR(struct synchronizer) found;
};

// The first synchronizer in a cache line, and the first that another row holds.
struct line_users {
    const struct synchronizer *first, *other;
};

// Older snapshots do not mark unions, but the arms of an anonymous one give it away.
static bool holds_arms(const struct report_row *box)
{
    const struct report_row *rows = box->rows;

    return box->is_union ||
           (box->kind == ROW_MEMBER && !box->name && box->row_count >= 2 &&
            report_row_is_placed(&rows[0]) && report_row_is_placed(&rows[1]) && rows[0].size &&
            rows[1].size && report_row_span(&rows[0]).start == report_row_span(&rows[1]).start);
}

// Only its first and last line: one that it fills cannot hold anything else that is live.
static uint64_t edge_line(const struct pairing *pairing, const struct report_row *row, bool is_last)
{
    return (is_last ? bits_to_bytes(report_row_span(row).end) - 1 : row->offset) /
           pairing->line_size;
}

static bool overlap(const struct report_row *a, const struct report_row *b)
{
    return report_row_span(a).start < report_row_span(b).end &&
           report_row_span(b).start < report_row_span(a).end;
}

static void pair_up(struct pairing *pairing, size_t first)
{
    struct synchronizer *inside = pairing->found.items + first;
    size_t count = pairing->found.count - first;
    AUTO(free) struct line_users *pool = xcalloc(2 * count, sizeof *pool);
    SCOPED(map_free) struct map lines = {0};

    for (size_t i = 0; i < 2 * count; i++) {
        const struct synchronizer *each = &inside[i / 2];
        uint64_t line = edge_line(pairing, each->shared.row, i % 2);
        struct line_users *users = map_get(&lines, line);

        if (!users) {
            pool[i].first = each;
            map_put(&lines, line, &pool[i]);
        } else if (!users->other && users->first->holder != each->holder) {
            users->other = each;
        }
    }
    for (size_t i = 0; i < 2 * count; i++) {
        struct shared_line *shared = &inside[i / 2].shared;
        uint64_t line = edge_line(pairing, shared->row, i % 2);
        const struct line_users *users = map_get(&lines, line);
        const struct synchronizer *neighbour =
            users->first->holder != inside[i / 2].holder ? users->first : users->other;

        // A PDB can leave the arms of a union side by side in their struct.
        if (neighbour && !shared->neighbour && !overlap(shared->row, neighbour->shared.row))
            *shared = (struct shared_line){shared->row, neighbour->shared.row, line};
    }
}

static void search_rows(struct pairing *pairing, const struct report_row *rows, size_t count,
                        bool are_arms)
{
    size_t first = pairing->found.count;

    for (size_t i = 0; i < count; i++) {
        const struct report_row *row = &rows[i];
        size_t before = pairing->found.count;

        // The parts of one lock are not neighbours of each other.
        if (!row->is_synchronizer)
            search_rows(pairing, row->rows, row->row_count, holds_arms(row));
        else if (report_row_is_placed(row) && row->size)
            VECTOR_PUSH(&pairing->found, (struct synchronizer){.shared.row = row});
        for (size_t added = before; added < pairing->found.count; added++)
            pairing->found.items[added].holder = i;
        are_arms |= row->kind == ROW_VARIANT;
    }
    if (!are_arms && pairing->found.count > first + 1)
        pair_up(pairing, first);
}

void list_shared_lines(const struct report *report, shared_line_list *shared)
{
    struct pairing pairing = {.line_size = report->cache_line};

    if (pairing.line_size)
        search_rows(&pairing, report->rows, report->row_count, report->kind == RECORD_UNION);
    VECTOR_EACH (each, &pairing.found)
        if (each->shared.neighbour)
            VECTOR_PUSH(shared, each->shared);
    VECTOR_FREE(&pairing.found);
}

static void list_twins_and_padding(const struct report_row *rows, size_t count, span_list *twins,
                                   span_list *padding)
{
    ARRAY_EACH (row, rows, count) {
        if (report_row_is_box(row))
            list_twins_and_padding(row->rows, row->row_count, twins, padding);
        else if (report_row_is_placed(row) && (row->is_twin || row->kind == ROW_PADDING))
            spans_add(row->is_twin ? twins : padding, report_row_span(row).start,
                      report_row_span(row).end);
    }
}

uint64_t report_twin_padding(const struct report *report)
{
    AUTO(free) span_list twins = {0};
    AUTO(free) span_list padding = {0};
    AUTO(free) span_list outside = {0};
    uint64_t bits = 0;

    list_twins_and_padding(report->rows, report->row_count, &twins, &padding);
    spans_merge(&twins);
    VECTOR_EACH (span, &padding) {
        bits += span->end - span->start;
        spans_subtract(&twins, *span, &outside);
    }
    VECTOR_EACH (span, &outside)
        bits -= span->end - span->start;
    return bits / 8;
}
