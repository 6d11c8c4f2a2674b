// A survey of one unit: its outline, and the entries in it that are worth decoding. This is the
// part of reading that needs no libdwarf, so any thread can do it.
#pragma once

#include "index/scan.h"
#include "program/candidates.h"

// Its memory is reused from one unit to the next.
struct survey {
    struct scanner scanner;
    struct outline outline;
    struct candidates candidates;
    struct error *error;
    const struct unit *unit; // NULL once the result has been used
};

// Made on demand; a zeroed pool is empty.
struct survey_pool {
    VECTOR(struct survey *) surveys;
};

void survey_pool_reserve(struct survey_pool *pool, size_t count, struct outline_options options);
void survey_pool_free(struct survey_pool *pool);

// Unless `outline.has_traits` is then set, or there is an error, the unit must still be walked.
// With `walks`, it always must.
void survey_unit(struct survey *survey, const struct unit *unit, const struct keywords *wanted,
                 bool walks);
