// One constructor's list of initialisers, which -Wreorder wants in the order of the members.
#pragma once

#include "advice/advisor.h"
#include "advice/patch/line_moves.h"

// `parameters` is the `(` of a constructor that is defined in `file`. Returns NULL, or why the new
// order is not safe for it.
const char *plan_initializer_list(const struct class_body *body, struct advisor *advisor,
                                  struct source_file *file, uint32_t parameters,
                                  pending_edit_list *edits);
