// Which class each vfptr marks. Debug info does not link a class to its vtable, so the link is the
// name of the vtable's symbol.
#pragma once

#include "live/census/classes.h"

// Fills in `by_vfptr` and its filter. See classes_find_marks for `biases`.
void find_vfptrs(struct classes *classes, const uint64_t *biases);
