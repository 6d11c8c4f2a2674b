// When two records have the same layout.
//
// This is looser than being the same type (see model/identity.h). Copies of one struct from gcc and
// from clang, or from two lines of two headers, differ as types but are shown once. A signature
// covers the target, the size, the alignment, each part with its name, type and position, and the
// virtual functions.
#pragma once

#include "layout/shape.h"

// Sets the shape's two. A library may make a typedef `void` outside itself, as glibc does with
// _IO_lock_t. The written signature counts a pointer to a typedef by that name, so that both views
// of such a struct agree.
void compute_signatures(struct shapes *shapes, struct shape *shape);
