// The two properties of a class that decide how the Itanium C++ ABI lays it out.
//
// Its *primary base* (section 2.4) lies at offset 0 and shares its vfptr. Even a virtual base can
// be one, if it is *nearly empty*: it has a vfptr and no other data.
//
// A class that is *POD for the purpose of layout* (section 1.1) keeps its tail padding as a base.
// Any other class lets a derived class put members there:
//
//   struct A { int i; char c; };             struct B : A { char d; };    iiiic...d...  12 bytes
//   struct A { A(); int i; char c; };        struct B : A { char d; };    iiiicd..       8 bytes
#pragma once

#include "layout/shape.h"

void itanium_classify(struct shapes *shapes, struct shape *shape);
