// Microsoft's C++ ABI, for CodeView and for clang's DWARF.
//
//   struct V { virtual void f(); };
//   struct D : virtual V { D(); void f(); virtual void g(); int d; };
//
//    0  vfptr      to D's own new functions
//    8  vbptr      to the vbtable, which has the distance from here to each virtual base
//   16  d
//   28  vtordisp   corrects `this` for f while a class derived from D is under construction
//   32  V
//
// It has no specification. The rules here are those that clang follows in order to match MSVC.
#pragma once

#include "layout/cxx_abi.h"

extern const struct cxx_abi microsoft_abi;
