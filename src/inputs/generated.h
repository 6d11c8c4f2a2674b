// What the compiler added to a class in this build: hidden members, the special functions that the
// source does not declare, the variants of constructors and destructors, thunks, vtables and RTTI.
//
// DWARF tells which functions are implicit, and the symbol table what was emitted and how large.
#pragma once

#include "inputs/state.h"

void describe_generated(struct inputs *inputs, const struct layout *layout, struct report *report,
                        struct arena *arena);
