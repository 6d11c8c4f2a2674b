// Which classes are the first bytes of larger ones. A pointer to such a *header* may lead to any of
// its *extensions*:
//
//   struct object { struct object *next; int kind; };
//   struct string { struct object base; char text[32]; };           as a first member, or a base
//   struct table  { struct object *next; int kind; long used; };    or written out, as by a macro
#pragma once

#include "live/census/classes.h"

// Whether the program has an extension of the class that a block with this much room could hold.
// With UNKNOWN, whether it has any.
bool may_be_header(struct classes *classes, const struct class *class, uint64_t room);

// Whether it ends in an array that is meant to run on past its size, as `char text[]` and
// `char text[1]` are.
bool is_open_ended(struct shapes *shapes, const struct record *record);

// It may be NULL.
void extensions_free(struct extensions *extensions);
