// Deferring lets the scan of a C unit pass over members and parameters without making entries.
//
// DWARF gives each member a DIE (a debugging information entry; see scan.h), and each compiled file
// describes anew every struct that it uses. So half of a kernel's DIEs are members and parameters,
// nearly all of a type that has been met before. To recognize such a repeat, its fingerprint (see
// fingerprint.h) is enough, and that needs two things of each member:
//
// - its own name, line and offset, which are hashed on the way into the `traits` of its struct;
// - its type, which may not have been scanned yet, and so is noted in a list.
//
// An item of the list is an eighth of an entry's size. A heading precedes each parent's children:
//
//   entries     5: struct node -----.     6: pointer
//                                   v
//   deferred    ...   (heading, entry 5)   (type 0x5e, DIE 0x7a)   (type 0x91, DIE 0x85)   ...
//
// A child gets an entry only if its struct turns out to be new, or if it names a nameless type.
// Those entries lie after all the others, each at the position that it has in the list.
#pragma once

#include "frontend/dwarf/scan/stepper.h"

// `die` has just given the outline's last entry. If all its children can be deferred, this lists
// them, moves `die->end` past them and returns true. Otherwise it changes nothing.
bool defer_children(const struct stepper *stepper, struct stepped_die *die,
                    struct outline *outline);

// Gives an entry to the child at this position in the list, and returns it.
uint32_t read_deferred_child(struct outline *outline, uint32_t position);

// Returns the entry that OUTLINE_EACH_CHILD finds the children of `parent` in. That is `parent`
// itself unless they were deferred.
uint32_t read_children(struct outline *outline, uint32_t parent);
