// After reading only the types that were asked for by name, some of their parts may be only
// declared. This reads those too, round by round, until nothing new is wanted.
#pragma once

#include "inputs/state.h"

// `roots` are records or declarations. `read` holds the keywords that have been read, and grows.
void read_closure(struct inputs *inputs, const type_list *roots, struct keywords *read);
