// A probe asks whether a unit is worth scanning for a name.
//
// Most units of a program do not hold the type that -t asks for. A probe steps over their DIEs as a
// scan does (see scan.h), and so still notices damage, but it builds no outline and reads only the
// names of records and typedefs.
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
