// Selects the types that an earlier selection holds by value, without reading anything again.
#pragma once

#include "inputs/inputs.h"

// Appends every layout that is known of these exact names.
void inputs_select_held(struct inputs *inputs, const string_list *names, selection *result);
