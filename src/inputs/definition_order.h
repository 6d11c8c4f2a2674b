// The order in which a compiler needs the selected types.
#pragma once

#include "inputs/inputs.h"

// Puts each type after those that it holds by value, and otherwise keeps the order. Drops a type
// without a name that another selected type writes out in place.
void inputs_order_definitions(struct inputs *inputs, selection *chosen);
