// Virtual base offsets where there is no vtable to read them from.
//
// The ABI's algorithm (Itanium C++ ABI 2.4) is run once for every choice of what DWARF does not
// show (see footprint.h). Runs that miss the class's stated size are dropped. A base gets an offset
// only if all the other runs agree on it: two classes can have the same DWARF and different
// layouts, so a run that merely fits is no answer.
#pragma once

#include "layout/hierarchy.h"

void derive_virtual_base_offsets(struct hierarchy *hierarchy);
