// --same-layout: a struct that crosses a wire or a system call must be the same on both sides.
//
//   struct request { int kind; long long id; };     id is at 8 on x86-64, and at 4 on i386
#pragma once

#include "gate/check.h"

typedef VECTOR(struct checked_type *) checked_type_list;

// Adds a finding to each layout that differs from the usual one of its name, and an obstacle to a
// type that only one input has. Reorders the list. Returns how many names were in two inputs.
size_t check_same_layouts(struct check *check, checked_type_list *types);
