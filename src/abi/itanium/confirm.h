// Checks derived vftables against the bytes of the _ZTV symbol, which holds them end to end.
//
// The size and every offset must agree, and no slot may hold a thunk or function that is known to
// be another's. The bytes then add what DWARF lacks: which functions are pure, and whether there is
// RTTI.
#pragma once

#include "layout/vtables.h"

// Leaves the tables as they were if they disagree.
bool confirm_with_bytes(struct vtables *vtables, const struct class_symbol *symbol);
