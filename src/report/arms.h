// The arms of a union are alternatives: one is live at a time. So are the variants of a Rust enum.
// These functions answer what follows from that, for every view and rule alike.
#pragma once

#include "report/report.h"

// An atomic or lock, and another that can be live at the same time in one of its cache lines.
struct shared_line {
    const struct report_row *row, *neighbour;
    uint64_t line;
};

typedef VECTOR(struct shared_line) shared_line_list;

// One entry for each atomic or lock that has such a neighbour, in the order of the rows. The report
// needs its details. It takes time in proportion to the rows.
void list_shared_lines(const struct report *report, shared_line_list *shared);

// The bytes of padding that lie under the named twin of an anonymous arm (see layout/gaps.h). A
// snapshot without `each_arm` was written by a release that did not count them.
uint64_t report_twin_padding(const struct report *report);
