// Selecting for a caller that can show enums too.
#pragma once

#include "inputs/inputs.h"
#include "report/enums.h"

// As inputs_select, but a -t that names no record may name enums, which are appended to `enums`
// and last as long as the inputs. With a NULL list, such a name is explained in a problem.
void inputs_select_with_enums(struct inputs *inputs, const struct query *query, selection *result,
                              enum_report_list *enums);
