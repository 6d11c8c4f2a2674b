// Virtual base offsets where there is no vtable to read them from.
//
// A virtual base lies at a different offset in each class that derives from it, so debug info gives
// no offset, only the place in the vtable where the running program finds it. Optimizers and
// linkers drop vtables, and a separate debug file has none. The offset must then come from the
// algorithm of section 2.4: after the non-virtual part, each virtual base goes at the next offset
// that suits its alignment, and may move into the tail padding of what is before it.
//
// That needs facts which debug info does not show (see footprint.h). Here an initializer decides
// whether A is POD, and so whether its tail is reused, yet both look the same:
//
//   struct A { long x; char c; };          vfptr | x | c....... | B.......      B at 24
//   struct A { long x; char c = 0; };      vfptr | x | cB......                 B at 17
//   struct B { char b; };
//   struct D : virtual A, virtual B {};
//
// So the algorithm is run once for every choice of what is not shown. Runs that miss the class's
// stated size are dropped, which above leaves one. A base gets an offset only if all the runs that
// remain agree on it, since two layouts can have the same size: a run that merely fits is no
// answer.
#pragma once

#include "layout/hierarchy.h"

void derive_virtual_base_offsets(struct hierarchy *hierarchy);
