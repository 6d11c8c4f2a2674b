// Deep padding: the unused bits of an object, inside its members and array elements too.
//
// Where members do not overlap it is a sum, so an array of a billion elements costs nothing. In a
// union, a byte is unused only if every member leaves it so, and the members are laid over each
// other bit by bit.
#pragma once

#include "layout/layout.h"

// Both counts are UNKNOWN where any part is, or where a union is too intricate to overlay.
struct padding layout_deep_padding(struct layouts *layouts, const struct layout *layout);

// The same for a member of this type. The byte of an empty class counts as unused here.
struct padding type_deep_padding(struct layouts *layouts, const struct type *type);
