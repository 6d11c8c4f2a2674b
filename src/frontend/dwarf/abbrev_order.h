// A unit's abbreviations, in the order in which libdwarf will probably need them.
//
// libdwarf parses a table from the start until it meets the code that it is looking for. gcc sorts
// the table by how often each is used, which puts that of the unit's own DIE near the end. Most
// units bring only a few new records, so parsing the table would cost as much as reading those.
// Any order is valid, so a wrong guess costs only time.
#pragma once

#include "frontend/dwarf/candidates.h"

// Writes `outline->ordered_abbrevs`. Any thread can do this.
void order_abbrevs(struct outline *outline, const struct candidates *candidates);
