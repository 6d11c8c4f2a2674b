// --format source: the part of a report that is the type's declaration.
#pragma once

#include "inputs/state.h"

// Where the report holds a smaller order, the listing has that one. With `expands`, members of
// class type are opened.
void describe_listing(struct inputs *inputs, const struct layout *layout, bool expands,
                      struct report *report, struct arena *arena);
