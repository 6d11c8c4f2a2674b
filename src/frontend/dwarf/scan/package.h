// A .dwp joins the sections of many .dwo files without relocating them. Two index sections say
// where each unit's share of each section starts.
#pragma once

#include "frontend/dwarf/scan/source.h"

// Fills in each unit's starts. Does nothing for a source without indices.
struct error *package_apply_indices(struct source *source) MUST_CHECK;
