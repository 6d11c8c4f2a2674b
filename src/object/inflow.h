// An inflow: a large section that is inflated on a thread of its own, so that its start can be read
// while the rest is still to come. Inflating is half of all the work on a compressed program.
#pragma once

#include "object/image.h"

struct inflow;

// `output` has room for the whole section. NULL if no thread can be started.
struct inflow *inflow_start(const struct section *section, uint8_t *output);

// Abandons what is not yet inflated.
void inflow_free(struct inflow *inflow);

// Waits for the first `wanted` bytes, and returns how many there are. Damage shows late, since the
// checksum comes last: the result is then 0, and what has been read is not to be trusted.
uint64_t inflow_wait(struct inflow *inflow, uint64_t wanted);
