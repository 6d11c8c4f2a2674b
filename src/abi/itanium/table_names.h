// What tells a class's vftables apart, as MSVC writes it: D::$vftable@A@ is the table that D got
// from its base A, and @A@E@ that of the A in E, where there is more than one A.
#pragma once

#include "layout/vtables.h"

// Sets each table's path. A class with one table needs none.
void name_tables(const struct hierarchy *hierarchy, struct vtables *vtables, struct arena *arena);
