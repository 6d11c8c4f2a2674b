// What a class occupies as a base, which is often less than its size.
//
// Some of what decides this is not in DWARF: whether the class is POD (a member initializer is
// enough to change that), whether its last member is [[no_unique_address]], whether an unnamed
// bit-field follows its last named one, and whether it is packed. So there is a set of answers.
#pragma once

#include "layout/cxx_abi.h"

// Appends every footprint that agrees with the DWARF. `suspects_packing` adds those of a class
// that is packed without showing it.
void list_footprints_if_packed(struct shapes *shapes, const struct shape *shape,
                               bool suspects_packing, footprint_list *footprints);

// The same for the vfptr and the non-virtual bases alone, with only the two sizes set. No base may
// be opaque.
void list_base_footprints(struct shapes *shapes, const struct shape *shape,
                          footprint_list *footprints);
