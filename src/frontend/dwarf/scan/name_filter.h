// Which names a unit defines, in a few bits for each: a Bloom filter with one hash.
//
// A query for a C++ class takes several rounds. The first finds the class, whose base is only
// declared; the second finds that base, whose own base is only declared; and so on. Each round
// would step through every DIE of the program again. The first round therefore leaves a filter with
// each unit, and the later ones pass over the units that cannot define what they look for.
#pragma once

#include "model/keywords.h"

// Zeroed, it is absent, and then says that the unit may define anything.
struct name_filter {
    uint8_t *bits;
    uint32_t mask; // the number of bits, less 1
};

struct name_filter name_filter_new(uint64_t unit_size);
void name_filter_free(struct name_filter *filter);

// `name` is unqualified, and may be NULL.
void name_filter_add(struct name_filter *filter, const char *name);
bool name_filter_may_have(const struct name_filter *filter, const struct keywords *wanted);
