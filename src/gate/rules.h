// The rules of `check`, from the command line and from .layoutdump.ini. See docs/ci.md.
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/vector.h"
#include "model/type.h"

struct limits {
    uint64_t max_padding, max_size; // or UNKNOWN
    bool is_deep;
    bool forbids_padding;
    bool wants_smallest_order;
};

#define NO_LIMITS ((struct limits){.max_padding = UNKNOWN, .max_size = UNKNOWN})

static inline bool limits_are_set(const struct limits *limits)
{
    return limits->max_padding != UNKNOWN || limits->max_size != UNKNOWN ||
           limits->forbids_padding || limits->wants_smallest_order;
}

// A value that must match something, or the run has checked less than its author thinks.
struct selector_value {
    const char *text;
    unsigned line;
    bool has_matched;
};

typedef VECTOR(struct selector_value) selector_list;

// One section of the file.
struct rule {
    bool is_acceptance;
    bool is_for_census;
    unsigned line;
    selector_list types, sources; // with none, every type
    selector_list gaps;           // accepted, by the member before each; with none, all are
    selector_list assertions;
    struct limits limits;
    const char *reason;
};

struct rules {
    const char *path;
    VECTOR(struct rule) list;
    VECTOR(struct rule) for_census; // `check` has no use for these
    struct arena arena;
};

// `rules` must be freed after a failure too.
struct error *rules_parse(struct bytes content, const char *path, struct rules *rules) MUST_CHECK;
void rules_free(struct rules *rules);
