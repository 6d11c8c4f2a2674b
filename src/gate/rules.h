// The rules of `check`, from the command line and from .layoutdump.ini. See docs/ci.md.
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/vector.h"
#include "model/type.h"

#define DEFAULT_RULES_FILE ".layoutdump.ini"

// What another order must save before the default rule fails a type.
struct min_savings {
    double amount;
    bool is_percent; // of the type's size
    bool is_set;
};

// Reads "16" or "10%". `key` is for the error.
struct error *min_savings_parse(const char *key, const char *value, struct min_savings *result)
    MUST_CHECK;
uint64_t min_savings_bytes(struct min_savings min_savings, uint64_t size);

struct limits {
    // Rules. Any of them takes the place of the default rule.
    uint64_t max_padding, max_size; // or UNKNOWN
    bool is_deep;
    bool forbids_padding;
    bool forbids_false_sharing;
    bool wants_same_layout;
    bool wants_smallest_order;

    // Settings, which adjust whatever rules a type has.
    bool counts_each_arm;
    bool allows_growth, forbids_growth; // neither, if nothing is said
    struct min_savings min_savings;
};

#define NO_LIMITS ((struct limits){.max_padding = UNKNOWN, .max_size = UNKNOWN})

static inline bool limits_are_set(const struct limits *limits)
{
    return limits->max_padding != UNKNOWN || limits->max_size != UNKNOWN ||
           limits->forbids_padding || limits->forbids_false_sharing || limits->wants_same_layout ||
           limits->wants_smallest_order;
}

// A value that must match something, or the run has checked less than its author thinks.
struct selector_value {
    const char *text;
    unsigned line;
    bool has_matched;
    bool matches_nothing; // not even outside the selection
};

typedef VECTOR(struct selector_value) selector_list;

// One section of the file.
struct rule {
    bool is_acceptance;
    bool is_for_census;
    unsigned line;
    const char *path;
    selector_list types, sources; // with none, every type
    selector_list excluded_sources;
    selector_list keeps; // members that no other may cross
    selector_list gaps;  // accepted, by the member before each; with none, all are
    selector_list assertions;
    struct limits limits;
    const char *reason;
};

struct rules {
    const char *path;  // of the last file
    string_list paths; // of them all
    VECTOR(struct rule) list;
    VECTOR(struct rule) for_census; // `check` has no use for these
    struct arena arena;
};

// Adds the sections of one more file. `rules` must be freed after a failure too.
struct error *rules_parse(struct bytes content, const char *path, struct rules *rules) MUST_CHECK;
void rules_free(struct rules *rules);
