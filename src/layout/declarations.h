// Which definition a declared record stands for.
//
// To save space, compilers describe a class in full only in the unit that holds its vtable or a
// constructor. Every other unit has just its name, even where it is a base or a member. Names are
// not unique, so a definition is taken only if all those that are equally near are laid out alike.
#pragma once

#include "layout/shape.h"

// NULL if the catalog has no definition, or several that differ.
const struct record *resolve_declaration(struct shapes *shapes, const struct type *declared);

// Whether a declaration stayed opaque because its definitions disagree, rather than for want of
// one.
bool declaration_is_ambiguous(const struct shapes *shapes, const struct type *declared);

// What a name means to code in `build`: the only layout of that name, or that build's only one.
// NULL otherwise. Pointers give only the name of what they point to.
const struct shape *shape_named(struct shapes *shapes, const char *name, uint32_t build);
