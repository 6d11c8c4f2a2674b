// A probe asks whether a compilation unit is worth scanning for a type's name.
//
// DWARF describes each compiled source file in a unit of its own: a tree of DIEs (debugging
// information entries) for its types, members, functions and variables. Nothing is sure to say
// which units define a type, so `-t tcp_sock` must look in all of them, though most do not. A probe
// reads as little as that takes:
//
//   struct sock           its name is read
//       member ...        jumped over, where the DIE says where its children end and none is a type
//   pointer               stepped over
//   typedef u32           its name is read
//
// It checks the bounds of each DIE that it steps over, and so still notices damage. Only a unit
// that has the name, or seems damaged, then gets the full scan that builds an outline (see scan.h).
#pragma once

#include "frontend/dwarf/scan/abbrev.h"

struct probed_type {
    const char *name; // or NULL
    bool is_declaration;
};

typedef bool probe_judge(void *context, struct probed_type type);

// Whether the unit of a begun outline could hold a record or a typedef that passes `is_wanted`. If
// in any doubt, it says yes.
bool probe_unit(struct abbrev_table *abbrevs, const struct outline *outline, probe_judge *is_wanted,
                void *context);
