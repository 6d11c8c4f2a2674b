// A struct, union or enum without a tag is known by what uses it:
//
//   typedef struct { ... } reading;          reading
//   struct event { struct { ... } pos; };    event::<unnamed-type-pos>
//   struct { ... } table[8];                 <unnamed-type-table>
//   void f() { auto g = [] {}; }             f()::<lambda_1>
//
// gcc and clang place these DIEs differently, but the uses are the same, and so are the names.
#pragma once

#include "frontend/dwarf/scan/outline.h"

// Sets `namer` and marks lambdas.
void name_the_nameless(struct outline *outline);

// Whether the type's namer is a typedef for the type itself, not for a pointer or an array.
bool is_named_by_typedef(const struct outline *outline, uint32_t index);
