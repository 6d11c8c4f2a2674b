// The containers of libstdc++ and libc++. Their types do not say which of their memory holds
// objects: a vector's spare room does not, and a list's nodes are reached as bases.
#pragma once

#include "live/census/classes.h"

// If `shape`, at `offset` in the class, is such a container, adds its fields and returns true.
bool add_container_fields(struct classes *classes, struct class *class, const struct shape *shape,
                          uint64_t offset);

// clang leaves libstdc++'s string undefined. If the member is one, adds the field for its text.
void add_declared_string(struct class *class, const struct row *member);

// Only its container says whether a node holds an object: the end of a list or a tree holds none.
bool is_container_node(const struct record *record);

// If the definition is of a vector, sets `is_element` for what it holds.
void note_vector_element(struct classes *classes, const struct definition *definition);
