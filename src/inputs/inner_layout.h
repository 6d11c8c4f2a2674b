// A digest of what lies inside a member. A report shows a named member as one solid row, so
//
//   struct point { int x, y; };   and   struct point { int y, x; };
//
// give a struct that holds a point the same rows. The digest tells them apart, also where the
// point itself is not in the snapshot.
#pragma once

#include "layout/shape.h"

// Covers the names, offsets and sizes of members at every depth, and no type's name, so it is the
// same for any compiler and target that lay the type out alike. It is 0 for a type that holds no
// record, or that is partly unknown. `known` remembers each record's digest.
uint64_t inner_layout_digest(struct shapes *shapes, struct map *known, const struct type *type);

// Whether each compiler defines the type in a header of its own, with its own names for the
// members.
bool has_compiler_named_members(const char *name);
