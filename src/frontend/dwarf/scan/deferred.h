// Deferred entries let the scan of a C unit pass over members and parameters without storing them.
//
// They are two thirds of a kernel's DIEs, and nearly all belong to a repeat, of which only the
// fingerprint is wanted. That needs two things of each member: what it says itself, and its type.
// The first is hashed on the way into the traits of its struct, and the second goes into the
// outline's `type_offsets`. The entry is only given its place:
//
//   entries        struct node   (deferred)   (deferred)   pointer
//   type_offsets   0             0x5e         0x91         0x70
//
// It is read later if its struct turns out to be new, or if it names a nameless type.
#pragma once

#include "frontend/dwarf/scan/stepper.h"

// `die` has just given the outline's last entry. If all its children can be deferred, this appends
// them, moves `die->end` past them and returns true. Otherwise it changes nothing.
bool defer_children(const struct stepper *stepper, struct stepped_die *die,
                    struct outline *outline);

// Each does nothing to an entry that has been read.
void read_deferred_entry(struct outline *outline, uint32_t index);
void read_deferred_children(struct outline *outline, uint32_t parent);
