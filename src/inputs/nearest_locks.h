// False sharing: two atomics or locks in one cache line, so that threads which use one each still
// take the line from each other.
//
//   struct stats { atomic_int hits, misses; char pad[56]; atomic_int errors; };
//                  |<------------ line 0 ------------->|  |<-- line 1 ...
//
// Locks are found at any depth, in members, bases and array elements. The arms of a union are never
// live together, so they are not compared with each other. The object is taken to start on a line.
#pragma once

#include "layout/layout.h"
#include "report/gate_facts.h"

// NULL for a type that has too many locks to visit. `known` remembers which types hold locks.
const struct report_locks *find_nearest_locks(struct layouts *layouts, struct map *known,
                                              const struct layout *layout, struct arena *arena);
