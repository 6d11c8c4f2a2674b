// Padding rows cover exactly the whole bytes that nothing uses. Each goes into the innermost box
// that spans it.
//
// Bytes that a part of unknown size or position might occupy are never padding.
//
// A named member is solid, with one exception. The kernel's struct_group() gives some members a
// name of their own by declaring them twice:
//
//   union { struct { char kind; int length; }; struct { char kind; int length; } group; };
//
// `group` is the twin of the anonymous arm. It adds no data, so the hole after `kind` is padding.
#pragma once

#include "layout/layout.h"

// Also sets the layout's totals and the size of each base, and marks the twins.
void add_padding_rows(struct layout *layout, struct arena *arena);

// Appends the bits of the padding rows among these, at any depth.
void list_padding_rows(const struct row *rows, size_t count, span_list *padding);
