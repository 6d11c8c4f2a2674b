// What a class's constructors say about its vtordisps.
//
// A vtordisp can lie in what would be padding anyway, and without RTTI or a thunk no table shows
// it. But every constructor sets it, just after the virtual base's vfptr. A constructor also serves
// derived classes, in which the base lies elsewhere, so it finds both through the vbtable:
//
//   mov    rax, [this + 8]            the vbptr
//   movsxd rax, [rax + 4]             the distance from there to the base, 24 in this class
//   mov    [this + rax + 8], rdx      the base's vfptr
//   lea    ecx, [rax - 24]
//   mov    [this + rax + 4], ecx      its vtordisp: how far the base is from its usual place
//
// So the code is followed as it would run on an object of the class itself, to see where it stores.
#pragma once

#include "layout/cxx_abi.h"

// Settles the vtordisps that are uncertain, where a constructor can be followed. The vbptrs and the
// virtual bases must have been placed from the bytes of `tables`.
void read_constructors(struct hierarchy *hierarchy, const struct class_symbol *tables);
