// Finds every constructor of a class, in its body and in other files, and keeps each one right.
#pragma once

#include "advice/advisor.h"
#include "advice/patch/line_moves.h"
#include "advice/patch/use_index.h"

// Returns NULL, or why some constructor, or the default initialisers, may not survive the new
// order.
const char *plan_constructors(const struct class_body *body, struct advisor *advisor,
                              const struct use_index *uses, pending_edit_list *edits);
