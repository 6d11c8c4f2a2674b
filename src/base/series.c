#include "base/series.h"

#include "base/hash.h"

#include <string.h>

void history_add_moment(struct history *history, double seconds)
{
    VECTOR_PUSH(&history->seconds, seconds);
    VECTOR_EACH (series, &history->series)
        VECTOR_PUSH(&(*series)->values, 0);
}

int64_t *history_value(struct history *history, const char *name)
{
    struct series *series = map_get(&history->by_name, hash_string(name));

    if (!series) {
        series = ARENA_NEW(&history->arena, struct series);
        series->name = arena_strdup(&history->arena, name);
        while (series->values.count < history->seconds.count)
            VECTOR_PUSH(&series->values, 0);
        map_put(&history->by_name, hash_string(name), series);
        VECTOR_PUSH(&history->series, series);
    }
    return VECTOR_LAST(&series->values);
}

static int compare_series(const void *a, const void *b)
{
    const struct series *first = *(struct series *const *)a;
    const struct series *second = *(struct series *const *)b;

    if (first->keeps_growing != second->keeps_growing)
        return second->keeps_growing - first->keeps_growing;
    return first->growth != second->growth ? COMPARE(second->growth, first->growth)
                                           : strcmp(first->name, second->name);
}

void history_sort(struct history *history)
{
    VECTOR_EACH (each, &history->series) {
        struct series *series = *each;
        const int64_t *values = series->values.items;
        size_t rises = 0;
        size_t falls = 0;

        for (size_t i = 1; i < series->values.count; i++) {
            rises += values[i] > values[i - 1];
            falls += values[i] < values[i - 1];
        }
        series->growth = (int64_t)((uint64_t)*VECTOR_LAST(&series->values) - (uint64_t)values[0]);
        series->keeps_growing =
            falls == 0 && rises > 0 && rises >= MIN(2, series->values.count - 1);
    }
    VECTOR_SORT(&history->series, compare_series);
}

void history_free(struct history *history)
{
    VECTOR_EACH (series, &history->series)
        VECTOR_FREE(&(*series)->values);
    VECTOR_FREE(&history->series);
    VECTOR_FREE(&history->seconds);
    map_free(&history->by_name);
    arena_free(&history->arena);
}
