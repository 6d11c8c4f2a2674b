#include "layout/spans.h"

void spans_add(span_list *spans, uint64_t start, uint64_t end)
{
    if (start >= end)
        return;
    if (spans->count && VECTOR_LAST(spans)->end == start)
        VECTOR_LAST(spans)->end = end;
    else
        VECTOR_PUSH(spans, (struct bit_span){start, end});
}

static int compare_spans(const void *a, const void *b)
{
    return COMPARE(((const struct bit_span *)a)->start, ((const struct bit_span *)b)->start);
}

void spans_merge(span_list *spans)
{
    size_t kept = 0;

    VECTOR_SORT(spans, compare_spans);
    VECTOR_EACH (span, spans) {
        if (kept > 0 && span->start <= spans->items[kept - 1].end)
            spans->items[kept - 1].end = MAX(spans->items[kept - 1].end, span->end);
        else
            spans->items[kept++] = *span;
    }
    spans->count = kept;
}

size_t spans_search(const span_list *spans, uint64_t bit)
{
    size_t low = 0;

    for (size_t high = spans->count; low < high;) {
        size_t middle = low + (high - low) / 2;

        if (spans->items[middle].end <= bit)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool spans_overlap(const span_list *spans, uint64_t start, uint64_t end)
{
    size_t index = spans_search(spans, start);

    return start < end && index < spans->count && spans->items[index].start < end;
}

void spans_subtract(const span_list *spans, struct bit_span range, span_list *rest)
{
    for (size_t i = spans_search(spans, range.start);
         i < spans->count && spans->items[i].start < range.end; i++) {
        spans_add(rest, range.start, spans->items[i].start);
        range.start = spans->items[i].end;
    }
    spans_add(rest, range.start, range.end);
}

struct padding span_as_padding(struct bit_span span)
{
    uint64_t first = bits_to_bytes(span.start);
    uint64_t bytes = span.end / 8 > first ? span.end / 8 - first : 0;

    return (struct padding){bytes, span.end - span.start - 8 * bytes};
}

// The unused bits between span `index` and the one before it, within `size` bytes.
static struct bit_span unused_before(const span_list *used, size_t index, uint64_t size)
{
    uint64_t start = index > 0 ? used->items[index - 1].end : 0;
    uint64_t end = index < used->count ? MIN(used->items[index].start, 8 * size) : 8 * size;

    return (struct bit_span){MIN(start, end), end};
}

void spans_list_gaps(const span_list *used, uint64_t size, span_list *gaps)
{
    for (size_t i = 0; i <= used->count; i++) {
        struct bit_span unused = unused_before(used, i, size);

        spans_add(gaps, align_up(unused.start, 8), unused.end / 8 * 8);
    }
}

struct padding spans_count_padding(const span_list *used, uint64_t size)
{
    struct padding padding = {0};

    for (size_t i = 0; i <= used->count; i++) {
        struct padding unused = span_as_padding(unused_before(used, i, size));

        padding.bytes += unused.bytes;
        padding.bits += unused.bits;
    }
    return padding;
}
