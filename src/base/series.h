// Named numbers that were sampled at the same moments.
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "base/vector.h"

struct series {
    const char *name;
    VECTOR(int64_t) values; // one for each moment
    int64_t growth;         // from the first to the last
    bool keeps_growing;     // it never fell, and rose more than once
};

struct history {
    VECTOR(double) seconds;
    VECTOR(struct series *) series;
    struct map by_name;
    struct arena arena;
};

// Starts a moment, at which every series is 0.
void history_add_moment(struct history *history, double seconds);

// Its value at the latest moment, to change. A new series was 0 until now.
int64_t *history_value(struct history *history, const char *name);

// Those that keep growing come first, and within each kind the greatest growth.
void history_sort(struct history *history);
void history_free(struct history *history);
