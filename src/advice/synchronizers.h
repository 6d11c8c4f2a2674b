// Atomics and locks. Threads that write to two of them in one cache line slow each other down
// (false sharing), so an author who put them far apart probably did so on purpose.
#pragma once

#include "advice/advisor.h"
#include "advice/packing.h"

// Whether a type is an atomic or a lock, by its kind or by the usual names.
bool is_synchronization_type(const struct type *type);

// The atomics and locks in a type, at any depth, that lie within a cache line of its start or its
// end. The others are far from everything outside it, wherever it goes. The list lives as long as
// the advisor.
struct hot_spots hot_spots_of_type(struct advisor *advisor, const struct type *type,
                                   uint64_t cache_line);

// The same for all the non-virtual bases of a class, from the start of the class.
struct hot_spots hot_spots_of_bases(struct advisor *advisor, const struct shape *shape,
                                    uint64_t cache_line);
