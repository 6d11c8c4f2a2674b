// What a name means where several records have it.
//
//   a.c:  struct table { struct table *next; long used; } *tables;
//   b.c:  struct table { int a, b, c; };
//
// The model has only the name of what a pointer leads to. `tables` and `next` mean the first struct
// because they are written in a.c, so each class and variable carries its unit.
#pragma once

#include "live/census/classes.h"

// NULL if nothing has the name, or the unit does not settle which.
const struct shape *shape_meant_in(struct classes *classes, const char *name, struct unit_ref unit);

// Whether the unit defines this class, and the class points to a name that has namesakes.
bool unit_gives_own_meaning(struct classes *classes, const struct shape *shape,
                            struct unit_ref unit);
