// Types in order of one of their numbers.
#pragma once

#include "report/report.h"

enum sort_key {
    SORT_NAME,
    SORT_SIZE,
    SORT_PADDING,
    SORT_DEEP,
    SORT_SAVINGS,
    SORT_KEY_COUNT, // of those that a type has by itself
    SORT_INSTANCES = SORT_KEY_COUNT,
    SORT_BYTES,
};

struct ranked {
    const char *name;
    uint64_t measures[SORT_KEY_COUNT];
    const char **matches; // see struct report
    size_t match_count;
    size_t index;  // in the caller's list
    uint64_t rank; // for sorting
};

typedef VECTOR(struct ranked) ranking;

struct ranking_totals {
    uint64_t measures[SORT_KEY_COUNT]; // of what is known
    size_t with_unknowns;
};

// The report's name and matches must outlive the ranking.
void ranking_add(ranking *ranked, const struct report *report, size_t index);

// Largest first and unknown last; ties go by name.
void ranking_sort(ranking *ranked, enum sort_key key);
struct ranking_totals ranking_add_up(const ranking *ranked);
