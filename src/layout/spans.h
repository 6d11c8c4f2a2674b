// Spans: the bits of a record that something occupies. The gaps between them are its padding.
//
//   struct { char a; int b; char c; }     a...bbbbc...
//
// Everything is counted in bits, so bit-fields need no separate path.
#pragma once

#include "base/vector.h"

struct bit_span {
    uint64_t start, end; // half-open
};

typedef VECTOR(struct bit_span) span_list;

struct padding {
    uint64_t bytes; // that nothing touches
    uint64_t bits;  // unused, in bytes that are partly used
};

void spans_add(span_list *spans, uint64_t start, uint64_t end);

// Sorts the spans and joins those that touch. The functions below need that done.
void spans_merge(span_list *spans);

// The first span that ends after `bit`; `count` if there is none.
size_t spans_search(const span_list *spans, uint64_t bit);
bool spans_overlap(const span_list *spans, uint64_t start, uint64_t end);

// Appends the pieces of `range` that no span touches.
void spans_subtract(const span_list *spans, struct bit_span range, span_list *rest);

// The whole bytes of an unused span, and the bits at its ends.
struct padding span_as_padding(struct bit_span span);

// Appends the whole bytes below `size` that no span touches.
void spans_list_gaps(const span_list *used, uint64_t size, span_list *gaps);
struct padding spans_count_padding(const span_list *used, uint64_t size);
