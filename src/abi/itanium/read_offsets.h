// Virtual base offsets from a vtable's bytes. DWARF says only which word holds each of them.
#pragma once

#include "layout/cxx_abi.h"

// Places the virtual bases and returns true, or leaves the hierarchy as it was. Where a base is
// opaque, only the virtual bases whose words DWARF names are placed.
bool read_virtual_base_offsets(struct hierarchy *hierarchy, const struct class_symbol *vtable);

// What the vfptr at the start of a complete object holds, or UNKNOWN. `hierarchy` is NULL for a
// class that has no DWARF.
uint64_t vtable_address_point(struct hierarchy *hierarchy, const struct class_symbol *vtable);
