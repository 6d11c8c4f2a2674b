// Builds a class's vftables by the rules of the Itanium C++ ABI, section 2.5.
//
//   struct A { virtual void f(); int a; };
//   struct B { virtual void g(); int b; };
//   struct D : A, B { void g() override; };
//
//   a D                  the vtable symbol holds D's tables end to end
//    0 | vfptr ---.        offset-to-top    0
//    8 | a        |        RTTI             D
//                 '----->  slot 0           A::f      the primary table, which D shares with A
//                          slot 1           D::g
//   16 | vfptr ---.        offset-to-top  -16
//   24 | b        |        RTTI             D
//                 '----->  slot 0           a thunk: this -= 16, then D::g
//
// A table starts as a copy of its primary base's. Each virtual function of the class then takes
// over the slot of the function that it overrides, or is given a new one at the end. Every slot is
// filled with its final overrider, behind a thunk where that lies in another subobject.
//
// The tables are built from the hierarchy, and only then checked against the vtable's bytes (see
// confirm.h). The bytes alone would mislead: linkers and optimizers fold equal functions, so a
// slot's symbol may be another function's.
#pragma once

#include "layout/vtables.h"

// See build_vtables in struct cxx_abi.
const struct vtables *itanium_build_vtables(struct layouts *layouts, struct layout *layout,
                                            const struct class_symbol *symbol, bool is_certain,
                                            struct arena *arena);
