// What changed between two sets of types. Types are compared without their typedefs and in one
// spelling, so a different compiler is no change.
#pragma once

#include "report/read.h"

struct change {
    const char *subject; // "size", "alignment", "member", "base", "virtual base", "vfptr" or "slot"
    const char *name;    // NULL for the size and the alignment
    const char
        *kind; // "added", "removed", "moved", "retyped", "resized", "overridden" or "changed"
    const char *before, *after; // NULL on the side where it is absent
};

struct type_change {
    const struct report *before, *after; // NULL for a type that is added or removed
    struct change *changes;
    size_t count;
};

struct diff {
    VECTOR(struct type_change) types; // by name
    size_t compared;
    struct arena arena;
};

// Sorts both lists.
void diff_types(report_list *before, report_list *after, struct diff *diff);
void diff_free(struct diff *diff);
