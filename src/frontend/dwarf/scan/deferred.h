// Deferring lets the scan of a C unit pass over members and parameters without making entries.
//
// They are two thirds of a kernel's DIEs, and nearly all belong to a repeat, of which only the
// fingerprint is wanted. That needs two things of each member: what it says itself, and its type.
// The first is hashed on the way into the traits of its struct. The second goes into a list that is
// an eighth of the size of the entries, where a heading comes before the children of each parent:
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
