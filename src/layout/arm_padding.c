// Outside unions the counts of the members add up, so a huge array costs nothing. Inside one, the
// gaps of every arm are listed one by one and laid over each other.
#include "layout/arm_padding.h"

#include "layout/deep_padding.h"
#include "layout/extent.h"
#include "layout/gaps.h"

enum {
    MAX_LISTED_GAPS = 1 << 20,
    MAX_SPANS_KEPT = 1024,
};

// What the outermost unions of a type add up to.
struct union_totals {
    struct padding unwritten;    // by some arm
    struct padding deep_padding; // by every arm
    bool is_unknown;
};

// What is remembered of each shape.
struct arm_facts {
    bool has_totals, has_pattern;
    struct union_totals totals;
    span_list pattern; // all that may be unwritten, its padding included
};

struct named_gap {
    struct bit_span span;
    const char *member;
    bool is_inside;
    size_t order;
};

struct gap_finder {
    struct layouts *layouts;
    VECTOR(struct named_gap) gaps;
    bool is_unknown;
};

typedef VECTOR(const struct row *) row_pointers;

static void gap_finder_free(struct gap_finder *finder)
{
    VECTOR_FREE(&finder->gaps);
}

static struct arm_facts *facts_of(struct layouts *layouts, const struct shape *shape)
{
    struct arm_facts *facts = map_get(&layouts->arm_facts_by_shape, (uintptr_t)shape);

    if (!facts) {
        facts = ARENA_NEW(&layouts->arena, struct arm_facts);
        map_put(&layouts->arm_facts_by_shape, (uintptr_t)shape, facts);
    }
    return facts;
}

static bool has_arms(const struct shape *shape)
{
    return shape->record->kind == RECORD_UNION || shape->record->variant_count;
}

// Looks into bases and anonymous structs. An anonymous union stays one part.
static void list_parts(const struct row *rows, size_t count, row_pointers *parts)
{
    ARRAY_EACH (row, rows, count) {
        if (row_is_box(row) && !(row->shape && has_arms(row->shape)))
            list_parts(row->rows, row->row_count, parts);
        else if (row->kind != ROW_PADDING)
            VECTOR_PUSH(parts, row);
    }
}

static int compare_parts(const void *a, const void *b)
{
    const struct row *first = *(const struct row *const *)a;
    const struct row *second = *(const struct row *const *)b;
    int order = COMPARE(row_span(first).start, row_span(second).start);

    return order ? order : COMPARE(row_span(first).end, row_span(second).end);
}

static void add_gap(struct gap_finder *finder, uint64_t start, uint64_t end, const char *member,
                    bool is_inside)
{
    finder->is_unknown |= finder->gaps.count >= MAX_LISTED_GAPS;
    if (start < end && !finder->is_unknown)
        VECTOR_PUSH(&finder->gaps,
                    (struct named_gap){{start, end}, member, is_inside, finder->gaps.count});
}

static void find_in_layout(struct gap_finder *finder, const struct layout *layout);
static void find_in_arms(struct gap_finder *finder, const struct row *rows, size_t count,
                         struct bit_span range);

static void merge_gaps(const struct gap_finder *finder, span_list *spans)
{
    VECTOR_EACH (gap, &finder->gaps)
        spans_add(spans, gap->span.start, gap->span.end);
    spans_merge(spans);
}

// The answer is kept where it is small, since unions of unions would ask exponentially often.
static bool find_pattern(struct layouts *layouts, const struct shape *shape, span_list *pattern)
{
    struct arm_facts *facts = facts_of(layouts, shape);
    SCOPED(arena_free) struct arena arena = {0};
    SCOPED(gap_finder_free) struct gap_finder inner = {.layouts = layouts};

    if (facts->has_pattern) {
        VECTOR_EACH (span, &facts->pattern)
            VECTOR_PUSH(pattern, *span);
        return true;
    }
    find_in_layout(&inner, layout_of_part(layouts, shape, &arena));
    merge_gaps(&inner, pattern);
    facts->has_pattern = !inner.is_unknown && pattern->count <= MAX_SPANS_KEPT;
    if (facts->has_pattern)
        facts->pattern =
            (span_list){ARENA_COPY_VECTOR(&layouts->arena, pattern), pattern->count, 0};
    return !inner.is_unknown;
}

static void find_inside_member(struct gap_finder *finder, const struct row *row)
{
    struct shapes *shapes = finder->layouts->shapes;
    const struct type *element = type_innermost(row->member->type);
    struct bit_span whole = row_span(row);
    AUTO(free) span_list pattern = {0};

    if (element->kind != TYPE_RECORD || whole.start == whole.end)
        return;
    // Deep padding is unknown for a record that contains itself, which ends the recursion too.
    if (type_deep_padding(finder->layouts, row->member->type).bytes == UNKNOWN ||
        !find_pattern(finder->layouts, shape_of_type(shapes, element), &pattern)) {
        finder->is_unknown = true;
        return;
    }

    uint64_t stride = 8 * element_stride(shapes, row->member->type);
    for (uint64_t start = whole.start;
         pattern.count && stride && start < whole.end && !finder->is_unknown; start += stride)
        VECTOR_EACH (span, &pattern)
            add_gap(finder, start + span->start, start + span->end, row->name, true);
}

// The name that a gap after this part goes by: for an anonymous union, its last arm's.
static const char *last_name(const struct row *row)
{
    for (size_t i = row->row_count; !row->name && i > 0; i--)
        if (row->rows[i - 1].kind != ROW_PADDING)
            return last_name(&row->rows[i - 1]);
    return row->name;
}

// For parts that are all live together.
static void find_between(struct gap_finder *finder, row_pointers *parts, struct bit_span range)
{
    uint64_t end = range.start;
    const char *previous = NULL;

    VECTOR_SORT(parts, compare_parts);
    VECTOR_EACH (each, parts) {
        const struct row *part = *each;
        struct bit_span span = row_span(part);

        finder->is_unknown |= part->offset == UNKNOWN || part->size == UNKNOWN;
        if (finder->is_unknown)
            return;
        if (span.start == span.end)
            continue;
        add_gap(finder, end, span.start, previous, false);
        if (row_is_box(part))
            find_in_arms(finder, part->rows, part->row_count, span);
        else if (part->member && !part->member->bit_size)
            find_inside_member(finder, part);
        previous = span.end > end ? last_name(part) : previous;
        end = MAX(end, span.end);
    }
    add_gap(finder, end, range.end, previous, false);
}

// A Rust enum's discriminant stands beside its variants, and is written with each of them.
static void find_in_arms(struct gap_finder *finder, const struct row *rows, size_t count,
                         struct bit_span range)
{
    const struct row *discriminant = NULL;
    bool has_variants = false;

    ARRAY_EACH (row, rows, count) {
        has_variants |= row->kind == ROW_VARIANT;
        discriminant = row->kind == ROW_MEMBER ? row : discriminant;
    }
    ARRAY_EACH (arm, rows, count) {
        AUTO(free) row_pointers parts = {0};

        if (arm->kind != (has_variants ? ROW_VARIANT : ROW_MEMBER) || arm->size == 0)
            continue;
        list_parts(arm, 1, &parts);
        if (has_variants && discriminant)
            VECTOR_PUSH(&parts, discriminant);
        find_between(finder, &parts, range);
    }
}

static void find_in_layout(struct gap_finder *finder, const struct layout *layout)
{
    AUTO(free) row_pointers parts = {0};

    if (!layout || layout->padding.bytes == UNKNOWN) {
        finder->is_unknown = true;
        return;
    }

    struct bit_span whole = {0, 8 * layout->shape->record->size};
    if (has_arms(layout->shape)) {
        find_in_arms(finder, layout->rows, layout->row_count, whole);
    } else {
        list_parts(layout->rows, layout->row_count, &parts);
        find_between(finder, &parts, whole);
    }
}

static struct padding add_padding(struct padding sum, struct padding each, uint64_t count)
{
    return (struct padding){sum.bytes + count * each.bytes, sum.bits + count * each.bits};
}

static struct union_totals type_totals(struct layouts *layouts, const struct type *type);

static void add_totals(struct union_totals *sum, struct union_totals each, uint64_t count)
{
    sum->unwritten = add_padding(sum->unwritten, each.unwritten, count);
    sum->deep_padding = add_padding(sum->deep_padding, each.deep_padding, count);
    sum->is_unknown |= each.is_unknown;
}

// The deep padding of the layout must be known.
static struct union_totals layout_totals(struct layouts *layouts, const struct layout *layout)
{
    struct union_totals totals = {0};
    AUTO(free) row_pointers parts = {0};
    AUTO(free) span_list pattern = {0};

    if (has_arms(layout->shape)) {
        totals.is_unknown = !find_pattern(layouts, layout->shape, &pattern);
        totals.deep_padding = layout_deep_padding(layouts, layout);
        VECTOR_EACH (span, &pattern)
            totals.unwritten = add_padding(totals.unwritten, span_as_padding(*span), 1);
        return totals;
    }
    list_parts(layout->rows, layout->row_count, &parts);
    VECTOR_EACH (part, &parts)
        if ((*part)->member)
            add_totals(&totals, type_totals(layouts, (*part)->member->type), 1);
    return totals;
}

static struct union_totals type_totals(struct layouts *layouts, const struct type *type)
{
    const struct type *element = type_innermost(type);
    uint64_t size = element->kind == TYPE_RECORD ? type_size(layouts->shapes, type) : 0;
    struct union_totals totals = {0};

    if (size == 0)
        return totals;
    if (type_deep_padding(layouts, type).bytes == UNKNOWN)
        return (struct union_totals){.is_unknown = true};

    const struct shape *shape = shape_of_type(layouts->shapes, element);
    struct arm_facts *facts = facts_of(layouts, shape);
    if (!facts->has_totals) {
        SCOPED(arena_free) struct arena arena = {0};
        const struct layout *layout = layout_of_part(layouts, shape, &arena);

        facts->has_totals = true;
        facts->totals =
            layout ? layout_totals(layouts, layout) : (struct union_totals){.is_unknown = true};
    }

    uint64_t stride = element_stride(layouts->shapes, type);
    add_totals(&totals, facts->totals, stride ? size / stride : 0);
    return totals;
}

typedef VECTOR(struct arm_gap) arm_gap_list;

static int compare_gaps(const void *a, const void *b)
{
    const struct named_gap *first = a;
    const struct named_gap *second = b;
    int order = COMPARE(first->span.start, second->span.start);

    return order ? order : COMPARE(first->order, second->order);
}

// Gives each bit to the first gap that has it, unless it is plain padding. The gaps of one member,
// such as those of an array's elements, become one.
static void name_gaps(struct gap_finder *finder, const span_list *padding, arm_gap_list *named)
{
    uint64_t claimed = 0;

    VECTOR_SORT(&finder->gaps, compare_gaps);
    VECTOR_EACH (gap, &finder->gaps) {
        struct bit_span rest = {MAX(gap->span.start, claimed), MAX(gap->span.end, claimed)};
        AUTO(free) span_list pieces = {0};

        // An earlier gap of a few bits must not break up a byte that this one has whole.
        if (claimed % 8 && gap->span.start <= claimed / 8 * 8 && rest.end >= align_up(claimed, 8))
            rest.start = MIN(rest.start, claimed / 8 * 8);
        claimed = rest.end;
        spans_subtract(padding, rest, &pieces);
        VECTOR_EACH (piece, &pieces) {
            struct arm_gap *last = named->count ? VECTOR_LAST(named) : NULL;

            if (last && last->member == gap->member && last->is_inside == gap->is_inside)
                last->unused = add_padding(last->unused, span_as_padding(*piece), 1);
            else
                VECTOR_PUSH(named,
                            (struct arm_gap){gap->member, gap->is_inside,
                                             bits_to_bytes(piece->start), span_as_padding(*piece)});
        }
    }
}

// Returns the whole bytes that the arms add to the layout's padding.
static uint64_t list_arm_gaps(struct layouts *layouts, const struct layout *layout,
                              arm_gap_list *named)
{
    SCOPED(gap_finder_free) struct gap_finder finder = {.layouts = layouts};
    AUTO(free) row_pointers parts = {0};
    AUTO(free) span_list padding = {0};
    AUTO(free) span_list unwritten = {0};
    AUTO(free) span_list added = {0};
    uint64_t bytes = 0;

    if (has_arms(layout->shape))
        find_in_layout(&finder, layout);
    else
        list_parts(layout->rows, layout->row_count, &parts);
    VECTOR_EACH (part, &parts)
        if (row_is_box(*part))
            find_in_arms(&finder, (*part)->rows, (*part)->row_count, row_span(*part));
    list_padding_rows(layout->rows, layout->row_count, &padding);
    spans_merge(&padding);
    name_gaps(&finder, &padding, named);
    merge_gaps(&finder, &unwritten);
    VECTOR_EACH (span, &unwritten)
        spans_subtract(&padding, *span, &added);
    VECTOR_EACH (span, &added)
        bytes += span_as_padding(*span).bytes;

    VECTOR_EACH (part, &parts) {
        if (row_is_box(*part) || !(*part)->member)
            continue;

        struct padding inside = type_totals(layouts, (*part)->member->type).unwritten;
        bytes += inside.bytes;
        if (inside.bytes || inside.bits)
            VECTOR_PUSH(named, (struct arm_gap){(*part)->name, true, (*part)->offset, inside});
    }
    return finder.is_unknown ? UNKNOWN : bytes;
}

struct arm_padding layout_arm_padding(struct layouts *layouts, const struct layout *layout,
                                      struct padding deep, struct arena *arena)
{
    struct arm_padding unknown = {UNKNOWN, {UNKNOWN, UNKNOWN}, NULL, 0};
    AUTO(free) arm_gap_list gaps = {0};

    if (deep.bytes == UNKNOWN)
        return unknown;

    struct union_totals totals = layout_totals(layouts, layout);
    if (totals.is_unknown)
        return unknown;
    if (layout->shape->is_empty || (!totals.unwritten.bytes && !totals.unwritten.bits))
        return (struct arm_padding){layout->padding.bytes, deep, NULL, 0};

    uint64_t added = list_arm_gaps(layouts, layout, &gaps);
    if (added == UNKNOWN)
        return unknown;
    deep = add_padding(deep, totals.unwritten, 1);
    deep.bytes -= MIN(deep.bytes, totals.deep_padding.bytes);
    deep.bits -= MIN(deep.bits, totals.deep_padding.bits);
    return (struct arm_padding){layout->padding.bytes + added, deep,
                                ARENA_COPY_VECTOR(arena, &gaps), gaps.count};
}
