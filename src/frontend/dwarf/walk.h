// The outline of a unit from a plain libdwarf walk over every DIE.
//
// It is the reference that the scanner is tested against, and reads the units that the scanner
// cannot. It makes no fingerprints, so every record in such an outline is decoded.
#pragma once

#include "frontend/dwarf/scan/outline.h"

// Begins the outline itself.
struct error *walk_unit(const struct unit *unit, struct outline *outline) MUST_CHECK;
