// The parts of a report that help to tune a type: a smaller order, and which
// members and gaps deserve a second look.
#pragma once

#include "advice/reorder.h"
#include "advice/synchronizers.h"
#include "inputs/state.h"

struct reordering advise_on(struct inputs *inputs, const struct layout *layout,
                            const struct report_options *wanted, struct arena *arena);

void describe_reordering(struct inputs *inputs, const struct layout *layout,
                         const struct report_options *wanted, struct report *report,
                         struct arena *arena);

// Whether an alignment attribute, rather than the types themselves, calls for a gap. `next` is the
// row after it, or NULL for the tail of `owner`.
bool gap_was_requested(struct shapes *shapes, const struct row *gap, const struct row *next,
                       const struct shape *owner);

// How source code outside any function or class names the type; NULL if it cannot.
const char *name_in_source(const struct selected *selected, struct arena *arena);
