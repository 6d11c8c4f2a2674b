// When two types are the same: the one definition of it.
//
// Two types are the same if the compiler described them alike in every field. Their identity is a
// hash of those fields, by which the store keeps one copy of each. Two looser relations build on
// this one, and must never tell apart what it takes for equal:
//
//   type->meaning      the same once typedefs are seen through, as the language compares types
//   shape->signature   laid out alike, wherever and by whichever compiler they were declared
//
// A front end may skip a type that it takes for a repeat. --verify-index holds it to this
// definition, by decoding each such type anyway and comparing the two.
#pragma once

#include "model/type.h"

// The strings and types that these refer to must be the store's own. Those are unique, so an
// address stands for the content.
uint64_t toolchain_identity(const struct toolchain *toolchain);
uint64_t type_identity(const struct type *type);
uint64_t record_identity(const struct record *record);
