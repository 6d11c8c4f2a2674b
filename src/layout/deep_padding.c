#include "layout/deep_padding.h"

#include "layout/extent.h"

enum {
    MAX_OVERLAID_SPANS = 1 << 23,
    MAX_SPANS_KEPT = 1024,
};

typedef VECTOR(const struct row *) leaf_list;

static const struct padding unknown_padding = {UNKNOWN, UNKNOWN};

static bool is_solid(struct padding padding)
{
    return padding.bytes == 0 && padding.bits == 0;
}

static void list_leaves(const struct row *rows, size_t count, leaf_list *leaves)
{
    ARRAY_EACH (row, rows, count) {
        if (row_is_box(row))
            list_leaves(row->rows, row->row_count, leaves);
        else if (row->kind != ROW_PADDING)
            VECTOR_PUSH(leaves, row);
    }
}

static int compare_leaves(const void *a, const void *b)
{
    return COMPARE(row_span(*(const struct row *const *)a).start,
                   row_span(*(const struct row *const *)b).start);
}

static struct padding leaf_padding(struct layouts *layouts, const struct row *leaf)
{
    if (leaf->kind != ROW_MEMBER || row_is_bit_field(leaf))
        return (struct padding){0};
    return type_deep_padding(layouts, leaf->member->type);
}

static bool add_used_bits(struct layouts *layouts, const struct row *leaf, span_list *used,
                          size_t *work);

// The answer is kept where it is small, since unions of unions would ask for it exponentially
// often.
static bool find_used_bits(struct layouts *layouts, const struct shape *shape, span_list *pattern,
                           size_t *work)
{
    const span_list *known = map_get(&layouts->used_bits_by_shape, (uintptr_t)shape);
    SCOPED(arena_free) struct arena arena = {0};
    AUTO(free) leaf_list leaves = {0};

    if (known) {
        VECTOR_EACH (span, known)
            VECTOR_PUSH(pattern, *span);
        return true;
    }

    const struct layout *element = layout_of_part(layouts, shape, &arena);
    list_leaves(element->rows, element->row_count, &leaves);
    VECTOR_EACH (inner, &leaves)
        if (!add_used_bits(layouts, *inner, pattern, work))
            return false;
    spans_merge(pattern);
    if (pattern->count <= MAX_SPANS_KEPT) {
        span_list kept = {ARENA_COPY_VECTOR(&layouts->arena, pattern), pattern->count, 0};

        map_put(&layouts->used_bits_by_shape, (uintptr_t)shape,
                arena_copy(&layouts->arena, &kept, sizeof kept));
    }
    return true;
}

// Adds the bits that a leaf really uses. Returns false where that is unknown or too much work.
static bool add_used_bits(struct layouts *layouts, const struct row *leaf, span_list *used,
                          size_t *work)
{
    struct padding padding = leaf_padding(layouts, leaf);
    struct bit_span whole = row_span(leaf);

    if (is_solid(padding)) {
        spans_add(used, whole.start, whole.end);
        return true;
    }
    if (padding.bytes == UNKNOWN || ++*work > MAX_OVERLAID_SPANS)
        return false;

    const struct shape *shape = shape_of_type(layouts->shapes, type_innermost(leaf->member->type));
    AUTO(free) span_list pattern = {0};
    if (!find_used_bits(layouts, shape, &pattern, work))
        return false;

    uint64_t stride = 8 * element_stride(layouts->shapes, leaf->member->type);
    for (uint64_t start = whole.start; pattern.count && stride && start < whole.end;
         start += stride) {
        *work += pattern.count;
        if (*work > MAX_OVERLAID_SPANS)
            return false;
        VECTOR_EACH (span, &pattern)
            spans_add(used, start + span->start, start + span->end);
    }
    return true;
}

// A solid member that spans the whole overlap settles it, whatever the others hold.
static bool overlay(struct layouts *layouts, const struct row **leaves, size_t count, uint64_t end,
                    span_list *used)
{
    uint64_t start = row_span(leaves[0]).start;
    size_t work = 0;

    for (size_t i = 0; i < count; i++)
        if (row_span(leaves[i]).start == start && row_span(leaves[i]).end == end &&
            is_solid(leaf_padding(layouts, leaves[i])))
            return add_used_bits(layouts, leaves[i], used, &work);
    for (size_t i = 0; i < count; i++)
        if (!add_used_bits(layouts, leaves[i], used, &work))
            return false;
    return true;
}

struct padding layout_deep_padding(struct layouts *layouts, const struct layout *layout)
{
    AUTO(free) leaf_list leaves = {0};
    AUTO(free) span_list used = {0};
    struct padding inside = {0};

    if (layout->padding.bytes == UNKNOWN || layout->shape->is_empty)
        return layout->padding;
    if (layout->padding.bits == UNKNOWN)
        return unknown_padding;
    list_leaves(layout->rows, layout->row_count, &leaves);
    VECTOR_EACH (leaf, &leaves)
        if ((*leaf)->offset == UNKNOWN || (*leaf)->size == UNKNOWN)
            return unknown_padding;
    VECTOR_SORT(&leaves, compare_leaves);

    for (size_t first = 0, after; first < leaves.count; first = after) {
        struct bit_span span = row_span(leaves.items[first]);

        for (after = first + 1;
             after < leaves.count && row_span(leaves.items[after]).start < span.end; after++)
            span.end = MAX(span.end, row_span(leaves.items[after]).end);
        if (after > first + 1) {
            if (!overlay(layouts, leaves.items + first, after - first, span.end, &used))
                return unknown_padding;
            continue;
        }

        struct padding padding = leaf_padding(layouts, leaves.items[first]);
        if (padding.bytes == UNKNOWN)
            return unknown_padding;
        inside = (struct padding){inside.bytes + padding.bytes, inside.bits + padding.bits};
        spans_add(&used, span.start, span.end);
    }
    spans_merge(&used);

    struct padding around = spans_count_padding(&used, layout->shape->record->size);
    return (struct padding){around.bytes + inside.bytes, around.bits + inside.bits};
}

static struct padding shape_deep_padding(struct layouts *layouts, const struct shape *shape)
{
    struct padding *known = map_get(&layouts->deep_padding_by_shape, (uintptr_t)shape);
    SCOPED(arena_free) struct arena arena = {0};

    if (known)
        return *known;
    // Entered first, in case declarations lead a record back to itself.
    known = arena_copy(&layouts->arena, &unknown_padding, sizeof unknown_padding);
    map_put(&layouts->deep_padding_by_shape, (uintptr_t)shape, known);

    const struct layout *layout = layout_of_part(layouts, shape, &arena);
    if (layout)
        *known = shape->is_empty ? (struct padding){shape->record->size, 0}
                                 : layout_deep_padding(layouts, layout);
    return *known;
}

struct padding type_deep_padding(struct layouts *layouts, const struct type *type)
{
    const struct type *inner = type_innermost(type);
    uint64_t size = inner->kind == TYPE_RECORD ? type_size(layouts->shapes, type) : 0;

    if (size == 0)
        return (struct padding){0};

    const struct shape *shape = shape_of_type(layouts->shapes, inner);
    struct padding each =
        shape && size != UNKNOWN ? shape_deep_padding(layouts, shape) : unknown_padding;
    if (each.bytes == UNKNOWN)
        return unknown_padding;

    uint64_t stride = element_stride(layouts->shapes, type);
    uint64_t count = stride ? size / stride : 0;
    return (struct padding){count * (each.bytes + stride - shape->record->size), count * each.bits};
}
