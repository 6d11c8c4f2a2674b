// The reverse queries: which types hold, point to or derive from a given one, or have a given size.
//
//   struct node   { struct node *next; };        --points-to node     next
//   struct queue  { struct node head; };         --contains node      head
//   struct server { struct queue queues[4]; };   --contains node      queues[].head
//
// They narrow what the rest of a query has chosen, and a type must meet all of them.
#pragma once

#include "inputs/state.h"

// Adds the keywords of the names that relations refer to. With `reads_all` it adds only those that
// reading everything would not resolve.
void relations_add_keywords(const struct query *query, bool reads_all, struct keywords *keywords,
                            struct arena *arena);

// All that the query needs has been read.
struct relations *relations_new(struct inputs *inputs, const struct query *query);
void relations_free(struct relations *relations);
DEFINE_AUTO(struct relations, relations_free)

// Drops the types that do not meet them, and gives the others their `matches`. What was left out
// for want of knowledge, or why nothing is left, goes to the problems.
void relations_filter(struct relations *relations, selection *chosen);

// A variable counts as a struct with one member: its own type can be the one asked for.
bool relations_admit_variable(struct relations *relations, const struct type *type, uint64_t size);
