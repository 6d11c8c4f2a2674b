// --variables: the global and static variables of the inputs, and the room that each takes.
#pragma once

#include "inputs/inputs.h"
#include "report/variables.h"

// The inputs must have been opened with `wants_named_values`. A name in the query can be that of a
// variable or of its type. Savings are worked out under `wanted`'s rules for advice. The report's
// strings last as long as the inputs.
void inputs_list_variables(struct inputs *inputs, const struct query *query,
                           const struct report_options *wanted, struct variables_report *report);
