// Finds the Rust structs that end in a slice.
//
// rustc describes a slice by its element type, so these two get the same DIEs:
//
//   struct Name { hash: u64, length: u8, text: [u8] }      struct Pair { ..., text: u8 }
//
// The difference shows only in what points to them. A pointer to an unsized struct is a struct
// itself, `&Name { data_ptr, length }`, and such a struct can be reached in no other way.
#pragma once

#include "frontend/dwarf/scan/outline.h"

// Flags each such last member with ENTRY_IS_SLICE, or with ENTRY_MAY_BE_SLICE where it could as
// well be a struct that ends in a slice.
void mark_unsized_tails(struct outline *outline);
