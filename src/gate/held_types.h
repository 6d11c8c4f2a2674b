// The types that others hold by value, as members, array elements or bases. A change to a held type
// is a change to its holders, so the gate needs them even where they are not selected.
#pragma once

#include "inputs/inputs.h"

// The name of the type that a member or base holds, if it could be a record; else NULL.
const char *held_type_name(const struct report_row *row, struct arena *arena);

// Appends the names of all that the report's own members and direct bases hold.
void list_held_names(const struct report *report, string_list *names, struct arena *arena);

// Appends to `held` the reports of all that `roots` hold at any depth and `known` lacks.
void gather_held_types(struct inputs *inputs, const report_list *known, const report_list *roots,
                       const struct report_options *wanted, report_list *held, struct arena *arena);
