// The order of a class's virtual bases, in memory and in its vbtable.
//
// In memory, each direct base brings its own virtual bases, and then itself if it is virtual. The
// vbtable is in the same order, except that a class which shares a base's vbptr keeps that base's
// entries first:
//
//   struct S : virtual B {};
//   struct D : virtual A, S {};       memory: A, B      vbtable: B, A
//
// MSVC lists non-virtual bases before virtual ones, so it describes `D : S, virtual A` alike, which
// has B first in memory. So every order of declaration is tried that gives the stated indexes.
#pragma once

#include "abi/microsoft/classes.h"

// Sets `orders` and `vbtable_indexes`.
void find_base_orders(struct shapes *shapes, const struct shape *shape, struct ms_class *class);
