// Decides which old type became which new one, one to one, for `check` and `diff` alike.
//
// A name is not enough. C lets every file have its own `struct node`:
//
//   old   a.c: node, 8 bytes     b.c: node, 64 bytes
//   new   a.c: node, 48 bytes    b.c: node, 64 bytes
//
// and the 48 bytes must be held against the 8, not the 64. So it is declarations that are paired:
// a type that two files declare alike takes part twice. The surest pairs are made first, and each
// later round takes what is left and asks for less.
#pragma once

#include "gate/repository.h"

struct declaration {
    const struct report *report; // NULL for the missing side of a pair
    const char *file;            // the same on any machine; NULL if it is not known
};

struct type_pair {
    struct declaration before, after;
    bool is_renamed;
};

typedef VECTOR(struct type_pair) pair_list;

struct pairing_options {
    bool crosses_targets;  // types of different targets may pair, where those of one do not
    bool compares_vtables; // both sides have them
    bool lacks_some_files; // the new side is filtered by file, so a namesake may be out of sight
    bool finds_renames;    // a name that has gone may pair with a new one of the same layout
    const struct omissions *omissions; // names that are out of sight, but have not gone
};

// Every declaration of either side ends up in exactly one pair. Pairs are sorted by name, and do
// not depend on the order of the lists. The cost is that of sorting.
void pair_types(const report_list *before, const report_list *after,
                const struct pairing_options *options, struct repository *repository,
                pair_list *pairs);

// Covers the size, and the names, offsets and sizes of members; nothing of any type's name.
uint64_t hash_member_places(const struct report *report);
