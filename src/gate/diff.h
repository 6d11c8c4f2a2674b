// What changed between two sets of types.
#pragma once

#include "gate/compare.h"
#include "gate/pairing.h"

struct type_change {
    const struct report *before, *after; // NULL for a type that is added or removed
    struct comparison comparison;
    const char *path; // or NULL
    uint32_t line;    // or 0

    // A type that has changed only because one that it holds has.
    const struct type_change *cause; // or NULL
    string_list followers;           // the names of those that this one is the cause of
};

struct diff_side {
    report_list selected;
    report_list held;      // by the selected types. They are compared, but never added or removed.
    struct map incidental; // the addresses of the reports of those types; see system_types.h
};

struct diff {
    VECTOR(struct type_change) types; // by name
    size_t compared;
    size_t lone_system_types; // on one side only, which says more of the compiler than of the code
    bool has_several_targets; // on one side
    struct arena arena;
};

void diff_types(const struct diff_side *before, const struct diff_side *after,
                const struct query *query, struct repository *repository, struct diff *diff);
void diff_free(struct diff *diff);
