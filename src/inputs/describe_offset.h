// --at: the part of a report that says what lies at some offsets.
#pragma once

#include "inputs/state.h"

void describe_offsets(struct inputs *inputs, const struct layout *layout,
                      const struct report_options *wanted, struct report *report,
                      struct arena *arena);
