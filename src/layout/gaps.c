#include "layout/gaps.h"

#include "base/text.h"

enum {
    MAX_TWIN_COMPARISONS = 1 << 16, // in one union, so that no input makes the search endless
};

struct occupancy {
    struct arena *arena;
    uint64_t size;
    span_list used;
    span_list maybe_used; // what parts of unknown size may occupy
    bool has_unplaced;

    span_list gaps; // cut at the edges of boxes, so that each piece has one owner
    bool *is_taken;
};

// Each copy of a nameless type is a type of its own, so those are compared by their contents.
static bool are_alike(const struct type *a, const struct type *b, unsigned *budget);

static bool have_same_members(const struct record *a, const struct record *b, unsigned *budget)
{
    if (!a || !b || a->kind != b->kind || a->size != b->size ||
        a->member_count != b->member_count || a->base_count || b->base_count)
        return false;
    for (uint32_t i = 0; i < a->member_count; i++) {
        const struct member *first = &a->members[i];
        const struct member *second = &b->members[i];

        if (!strings_equal(first->name, second->name) || first->bit_offset != second->bit_offset ||
            first->bit_size != second->bit_size || !are_alike(first->type, second->type, budget))
            return false;
    }
    return true;
}

static bool are_alike(const struct type *a, const struct type *b, unsigned *budget)
{
    a = type_bare(a);
    b = type_bare(b);
    if (a == b)
        return true;
    if (*budget == 0 || a->kind != b->kind)
        return false;
    --*budget;
    if (a->kind == TYPE_RECORD)
        return have_same_members(a->record, b->record, budget);
    if (a->kind == TYPE_ARRAY)
        return a->count == b->count && are_alike(a->target, b->target, budget);
    return a->stated_size == b->stated_size && (a->stated_size != UNKNOWN || type_is_pointer(a));
}

static void mark_twins(struct row *rows, size_t count, const struct shape *owner)
{
    unsigned budget = MAX_TWIN_COMPARISONS;

    ARRAY_EACH (row, rows, count) {
        if (!row_is_box(row) || !row->shape)
            continue;
        mark_twins(row->rows, row->row_count, row->shape);
        if (owner->record->kind != RECORD_UNION || row->shape->record->kind == RECORD_UNION)
            continue;
        for (struct row *arm = rows; arm < rows + count && budget; arm++, budget -= budget > 0)
            arm->is_twin |= arm->name && arm->shape &&
                            have_same_members(row->shape->record, arm->shape->record, &budget);
    }
}

// Empty parts may lie anywhere, even inside another part.
static bool holds_data(const struct row *row)
{
    return row->kind != ROW_VARIANT && row->kind != ROW_VIRTUAL_BASE &&
           !(row->shape && row->shape->may_be_empty) && (row->shape || row->kind != ROW_BASE);
}

// A part reaches at most to the next one with data, or to `end`. In a union there is no next one.
static uint64_t reach_of(const struct row *row, const struct row *rows_end, uint64_t end)
{
    for (const struct row *next = row + 1; next < rows_end; next++)
        if (next->offset != UNKNOWN && next->offset > row->offset && holds_data(next))
            return MIN(next->offset, end);
    return end;
}

static void mark_occupied(struct occupancy *occupancy, const struct row *rows, size_t count,
                          uint64_t end)
{
    ARRAY_EACH (row, rows, count) {
        if (row->offset == UNKNOWN) {
            occupancy->has_unplaced = true;
        } else if (row_is_box(row) && row->shape) {
            uint64_t size = row->shape->record->size;

            mark_occupied(
                occupancy, row->rows, row->row_count,
                MIN(reach_of(row, rows + count, end), size == UNKNOWN ? end : row->offset + size));
        } else if (row->size == UNKNOWN && !row_is_bit_field(row)) {
            spans_add(&occupancy->maybe_used, 8 * row->offset,
                      8 * reach_of(row, rows + count, end));
        } else if (!row->is_twin) {
            spans_add(&occupancy->used, row_span(row).start, row_span(row).end);
        }
    }
}

static void cover_the_unknown(const struct occupancy *occupancy, const struct layout *layout,
                              span_list *covered)
{
    const struct shape *shape = layout->shape;
    uint64_t end = 8 * occupancy->size;

    VECTOR_EACH (span, &occupancy->maybe_used)
        VECTOR_PUSH(covered, *span);
    // Virtual bases, known or hidden in an opaque base, come after everything else.
    if (occupancy->has_unplaced || shape->has_opaque_base)
        spans_add(covered, 8 * shape->data_end, end);
    if (layout->hierarchy.has_unplaced_fields || layout->gaps_are_unknown)
        spans_add(covered, 0, end);
}

// A base spans its tail padding unless something else has moved into it.
static void size_bases(const struct occupancy *occupancy, struct row *rows, size_t count)
{
    ARRAY_EACH (row, rows, count) {
        const struct shape *base = row->shape;

        if ((row->kind != ROW_BASE && row->kind != ROW_VIRTUAL_BASE) || !base)
            continue;
        size_bases(occupancy, row->rows, row->row_count);
        if (base->has_opaque_base || base->record->size == UNKNOWN)
            continue;

        uint64_t whole = base->is_empty ? 0
                         : base->virtual_base_count
                             ? align_up(base->data_end, lowest_bit(base->non_virtual_align))
                             : base->record->size;
        bool is_reused = row->offset == UNKNOWN || row->offset + whole > occupancy->size ||
                         spans_overlap(&occupancy->used, 8 * (row->offset + base->data_end),
                                       8 * (row->offset + whole));
        row->size = is_reused ? MIN(base->data_end, whole) : whole;
    }
}

static bool holds_padding(const struct row *row)
{
    return row_is_box(row) && row->kind != ROW_VARIANT && row->offset != UNKNOWN &&
           row->size != UNKNOWN;
}

static void list_edges(const struct row *rows, size_t count, span_list *edges)
{
    ARRAY_EACH (row, rows, count) {
        if (holds_padding(row)) {
            VECTOR_PUSH(edges, (struct bit_span){8 * row->offset, 8 * row->offset});
            VECTOR_PUSH(edges, (struct bit_span){8 * (row->offset + row->size),
                                                 8 * (row->offset + row->size)});
        }
        list_edges(row->rows, row->row_count, edges);
    }
}

static void cut_gaps(struct occupancy *occupancy, const struct layout *layout,
                     const span_list *gaps)
{
    AUTO(free) span_list edges = {0};
    size_t next = 0;

    list_edges(layout->rows, layout->row_count, &edges);
    spans_merge(&edges);
    VECTOR_EACH (gap, gaps) {
        uint64_t start = gap->start;

        for (; next < edges.count && edges.items[next].start < gap->end; next++)
            if (edges.items[next].start > start) {
                VECTOR_PUSH(&occupancy->gaps, (struct bit_span){start, edges.items[next].start});
                start = edges.items[next].start;
            }
        VECTOR_PUSH(&occupancy->gaps, (struct bit_span){start, gap->end});
    }
    occupancy->is_taken = xcalloc(occupancy->gaps.count, sizeof *occupancy->is_taken);
}

// Whether a gap is listed before this row. Variants and virtual bases stay together at the end.
static bool goes_before(struct bit_span gap, const struct row *row)
{
    return row->kind == ROW_VIRTUAL_BASE || row->kind == ROW_VTORDISP || row->kind == ROW_VARIANT ||
           gap.start / 8 < row->offset;
}

static struct row padding_row(struct bit_span gap)
{
    return (struct row){
        .kind = ROW_PADDING, .offset = gap.start / 8, .size = (gap.end - gap.start) / 8};
}

static void take_gaps(struct occupancy *occupancy, struct row **rows, size_t *count,
                      struct bit_span range)
{
    AUTO(free) span_list mine = {0};

    for (size_t i = spans_search(&occupancy->gaps, range.start);
         i < occupancy->gaps.count && occupancy->gaps.items[i].start < range.end; i++) {
        if (!occupancy->is_taken[i])
            spans_add(&mine, occupancy->gaps.items[i].start, occupancy->gaps.items[i].end);
        occupancy->is_taken[i] = true;
    }
    if (mine.count == 0)
        return;

    struct row *merged = ARENA_ARRAY(occupancy->arena, struct row, *count + mine.count);
    size_t placed = 0;
    size_t total = 0;
    ARRAY_EACH (row, *rows, *count) {
        while (placed < mine.count && goes_before(mine.items[placed], row))
            merged[total++] = padding_row(mine.items[placed++]);
        merged[total++] = *row;
    }
    while (placed < mine.count)
        merged[total++] = padding_row(mine.items[placed++]);
    *rows = merged;
    *count = total;
}

// Virtual bases are drawn one after another, so what lies between two belongs to the first.
static uint64_t box_end(const struct occupancy *occupancy, const struct row *box,
                        const struct row *rows_end, const struct shape *shape)
{
    if (box->kind != ROW_VIRTUAL_BASE || box->size == 0 || box->offset < shape->data_end)
        return box->offset + box->size;
    for (const struct row *next = box + 1; next < rows_end; next++)
        if (next->size != 0 && next->offset >= box->offset + box->size)
            return MIN(next->offset, occupancy->size);
    return occupancy->size;
}

static void fill_boxes(struct occupancy *occupancy, struct row *rows, size_t count,
                       const struct shape *shape)
{
    ARRAY_EACH (row, rows, count) {
        if (!row_is_box(row) || row->kind == ROW_VARIANT)
            continue;
        fill_boxes(occupancy, row->rows, row->row_count, shape);
        if (holds_padding(row))
            take_gaps(occupancy, &row->rows, &row->row_count,
                      (struct bit_span){8 * row->offset,
                                        8 * box_end(occupancy, row, rows + count, shape)});
    }
}

static void find_gaps(struct occupancy *occupancy, struct layout *layout, span_list *gaps)
{
    AUTO(free) span_list covered = {0};
    struct padding at_most = spans_count_padding(&occupancy->used, occupancy->size);

    cover_the_unknown(occupancy, layout, &covered);
    VECTOR_EACH (span, &occupancy->used)
        VECTOR_PUSH(&covered, *span);
    if (layout->shape->is_empty) // its one byte only gives it an address
        spans_add(&covered, 0, 8 * occupancy->size);
    spans_merge(&covered);
    spans_list_gaps(&covered, occupancy->size, gaps);

    layout->padding = spans_count_padding(&covered, occupancy->size);
    if (layout->shape->record->size == UNKNOWN ||
        (!layout->shape->is_empty && at_most.bytes != layout->padding.bytes))
        layout->padding.bytes = UNKNOWN;
    if (occupancy->has_unplaced || layout->padding.bytes == UNKNOWN ||
        (layout->gaps_are_unknown && at_most.bits))
        layout->padding.bits = UNKNOWN;
}

void add_padding_rows(struct layout *layout, struct arena *arena)
{
    const struct record *record = layout->shape->record;
    struct occupancy occupancy = {
        .arena = arena, .size = record->size == UNKNOWN ? layout->shape->data_end : record->size};
    AUTO(free) span_list gaps = {0};

    mark_twins(layout->rows, layout->row_count, layout->shape);
    mark_occupied(&occupancy, layout->rows, layout->row_count, occupancy.size);
    spans_merge(&occupancy.used);
    size_bases(&occupancy, layout->rows, layout->row_count);
    find_gaps(&occupancy, layout, &gaps);
    if (gaps.count) {
        cut_gaps(&occupancy, layout, &gaps);
        fill_boxes(&occupancy, layout->rows, layout->row_count, layout->shape);
        take_gaps(&occupancy, &layout->rows, &layout->row_count,
                  (struct bit_span){0, 8 * occupancy.size});
    }
    VECTOR_FREE(&occupancy.used);
    VECTOR_FREE(&occupancy.maybe_used);
    VECTOR_FREE(&occupancy.gaps);
    free(occupancy.is_taken);
}

void list_padding_rows(const struct row *rows, size_t count, span_list *padding)
{
    ARRAY_EACH (row, rows, count) {
        if (row->kind == ROW_PADDING)
            spans_add(padding, row_span(row).start, row_span(row).end);
        list_padding_rows(row->rows, row->row_count, padding);
    }
}
