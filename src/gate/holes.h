// A type's gaps as a person would name them: by the member that each one follows.
#pragma once

#include "base/text.h"
#include "report/report.h"

struct hole {
    const char *after; // NULL at the very start
    uint64_t offset;
    struct padding unused;
    bool is_in_arm; // of a union, whose other arms use it
    bool is_inside; // it is an arm's, and lies inside `after`
    bool is_accepted;
};

typedef VECTOR(struct hole) hole_list;

void list_holes(const struct report *report, bool counts_each_arm, hole_list *holes);

struct padding_totals {
    uint64_t bytes;      // or UNKNOWN
    struct padding deep; // or UNKNOWN
};

struct padding_totals padding_totals_of(const struct report *report, bool counts_each_arm);

// ": 7 bytes after 'kind', 5 bits after 'flag'", for those that are not accepted.
void text_add_holes(struct text *text, const hole_list *holes, bool counts_bits);

// ", 48 bytes inside 'items'"
void text_add_inner_holes(struct text *text, const struct report *report);
