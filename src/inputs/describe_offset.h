// The part of a report that --at shows: what lies at a byte offset.
#pragma once

#include "inputs/state.h"

void describe_offset(struct inputs *inputs, const struct layout *layout, uint64_t offset,
                     struct report *report, struct arena *arena);
