// The searches over the orders of a packing. Each stops after a fixed amount of work, never of
// time, so that one input always gets one answer.
#pragma once

#include "advice/packing.h"

// Writes the smallest allowed order that it finds, and returns whether it is proven that none is
// smaller. The order is never larger than the present one.
bool find_smallest_order(const struct packing *packing, uint32_t *order);

// Replaces an allowed order by one of the same size that moves as few items as it can find.
void reduce_moves(const struct packing *packing, uint32_t *order);

// Improves an order one move at a time, until its size is down to `goal` or no move helps.
void climb_towards(const struct packing *packing, uint64_t goal, uint32_t *order);

// Tries every allowed order for one smaller than `order`, and stops at one of `lower_bound` bytes.
// Returns false if there were too many.
bool try_every_order(const struct packing *packing, uint64_t lower_bound, uint32_t *order);

// Marks, by position in `order`, a smallest set of items that must move to give it, and returns
// how many they are. `is_moved` may be NULL.
size_t mark_moved(const uint32_t *order, size_t count, bool *is_moved);
