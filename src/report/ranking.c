#include "report/ranking.h"

#include <string.h>

void ranking_add(ranking *ranked, const struct report *report, size_t index)
{
    struct ranked entry = {report->name,
                           {0, report->size, report->padding.bytes, report->deep_padding.bytes,
                            report_savings(report)},
                           report->matches,
                           report->match_count,
                           index,
                           0};

    VECTOR_PUSH(ranked, entry);
}

static int compare_ranked(const void *a, const void *b)
{
    const struct ranked *first = a;
    const struct ranked *second = b;
    int order = first->rank != second->rank ? COMPARE(second->rank, first->rank)
                                            : strcmp(first->name, second->name);

    return order ? order : COMPARE(first->index, second->index);
}

void ranking_sort(ranking *ranked, enum sort_key key)
{
    VECTOR_EACH (entry, ranked)
        entry->rank = entry->measures[key] == UNKNOWN ? 0 : entry->measures[key] + 1;
    VECTOR_SORT(ranked, compare_ranked);
}

struct ranking_totals ranking_add_up(const ranking *ranked)
{
    struct ranking_totals totals = {0};

    VECTOR_EACH (entry, ranked) {
        bool has_unknown = false;

        for (enum sort_key key = SORT_SIZE; key < SORT_KEY_COUNT; key++) {
            has_unknown |= entry->measures[key] == UNKNOWN;
            totals.measures[key] += entry->measures[key] == UNKNOWN ? 0 : entry->measures[key];
        }
        totals.with_unknowns += has_unknown;
    }
    return totals;
}
