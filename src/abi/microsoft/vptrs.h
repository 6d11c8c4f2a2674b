// The vfptrs or the vbptrs of a class, and the paths that name their tables.
//
// A path is as short as it can be: where two tables of a class would have the same, each grows by
// the base that it came through.
//
//   struct A { virtual void f(); };  struct B : A {};  struct C : A {};
//   struct D : B, C {};              D::$vftable@B@ and D::$vftable@C@
#pragma once

#include "abi/microsoft/classes.h"

enum vptr_kind {
    VFPTR,
    VBPTR,
};

struct vptr {
    const struct shape *introducer; // the class that adds the pointer
    const struct shape *user;       // the outermost class that adds entries to its table
    const char *virtual_base;       // the one that the introducer lies in, or NULL
    uint64_t offset;                // of the introducer, in that base or in the class

    const char **path; // innermost first
    size_t path_length;
    const char *next_in_path; // or NULL
};

struct vptrs {
    const struct vptr *items;
    size_t count;
};

// Leaves out those of opaque bases.
const struct vptrs *vptrs_of(struct shapes *shapes, const struct shape *shape, enum vptr_kind kind);

// The subobject that adds the pointer, in a hierarchy of the same class; or NULL.
struct subobject *vptr_subobject(const struct hierarchy *hierarchy, const struct vptr *vptr);

// The vbptr that the class's own code uses, or NULL.
const struct vptr *main_vbptr(struct shapes *shapes, const struct shape *shape);
