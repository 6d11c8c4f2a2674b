// What the tables that a program holds for a class say about its layout.
//
// The linker folds tables with equal bytes, so the way is always from a name to an address.
#pragma once

#include "abi/microsoft/layouts.h"
#include "abi/microsoft/vptrs.h"

// The offset of the vbptr in the class that adds it, or UNKNOWN.
uint64_t read_vbptr_offset(const struct class_symbol *tables, const struct vptr *vbptr);

// Reads the offsets of the virtual bases whose index is known, and makes the rest UNKNOWN. Returns
// false if there is no vbtable, or its bytes cannot be this class's.
bool read_vbtable(const struct hierarchy *hierarchy, const struct class_symbol *tables,
                  uint64_t *offsets);

// Whether a PDB's checksum shows that the vbtable is that of this placement.
bool vbtable_is_confirmed(const struct hierarchy *hierarchy, const struct class_symbol *tables,
                          const struct ms_placement *placement);

// VTORDISP_UNCERTAIN unless RTTI or a thunk tells. The base's offset must be known.
enum vtordisp read_vtordisp(const struct hierarchy *hierarchy, const struct class_symbol *tables,
                            const struct subobject *base);

// Whether the class was compiled with /GR-.
bool tables_lack_rtti(const struct class_symbol *tables);
