// The change from one text to another, in the format that `patch -p1` and `git apply` read.
#pragma once

#include "model/name.h"

// Appends nothing if the two are equal.
void text_add_unified_diff(struct text *out, const char *path, struct span old, struct span new);
