// The line of source that an address belongs to, from a unit's line table (DWARF 5, section 6.2).
#pragma once

#include "frontend/dwarf/scan/unit_root.h"

// 0 if it is not known. For code that was inlined, it is a line of the innermost function.
uint64_t line_of_address(const struct unit_root *root, uint64_t address);
