// Padding rows cover exactly the whole bytes that nothing uses. Each goes into the innermost box
// that spans it.
//
// Bytes that a part of unknown size or position might occupy are never padding.
#pragma once

#include "layout/layout.h"

// Also sets the layout's totals and the size of each base.
void add_padding_rows(struct layout *layout, struct arena *arena);
