// The variants of inputs_select.
#pragma once

#include "inputs/inputs.h"
#include "report/enums.h"

// As inputs_select, but a -t that names no record may name enums, which are appended to `enums`
// and last as long as the inputs. With a NULL list, such a name is explained in a problem.
void inputs_select_with_enums(struct inputs *inputs, const struct query *query, selection *result,
                              enum_report_list *enums);

// For two builds that are to be compared. A name that meets --contains, --size or their like on one
// side is kept on both, so that a type which has grown does not look removed.
void inputs_select_pair(struct inputs *const sides[2], const struct query *query,
                        selection results[2]);
