#include "gate/system_types.h"

bool is_system_report(const struct repository *repository, const struct report *report)
{
    struct report_place first = report_first_place(report);

    for (const struct report_place *place = &first; place; place = place->next)
        if (!repository_is_system(repository, report, place))
            return false;
    return true;
}

bool report_is_in_source(const struct report *report, const char *glob)
{
    struct report_place first = report_first_place(report);

    for (const struct report_place *place = &first; place; place = place->next)
        if (source_matches(place->path, glob))
            return true;
    return false;
}

static bool matches_own_type(const char *glob, const report_list *reports, const bool *is_system)
{
    for (size_t i = 0; i < reports->count; i++)
        if (reports->items[i] && !is_system[i] && report_is_in_source(reports->items[i], glob))
            return true;
    return false;
}

bool *find_incidental_types(const struct query *query, const selection *chosen,
                            const report_list *reports, const struct repository *repository)
{
    bool takes_only_named = query->types.count && !query->wants_all && !query->substrings.count;
    AUTO(free) bool *is_system = xcalloc(reports->count, sizeof *is_system);
    bool *is_incidental = xcalloc(reports->count, sizeof *is_incidental);

    for (size_t i = 0; i < reports->count && !takes_only_named; i++) {
        is_system[i] = reports->items[i] && is_system_report(repository, reports->items[i]);
        is_incidental[i] = is_system[i] && !chosen->items[i]->is_named;
    }
    VECTOR_EACH (glob, &query->sources) {
        if (matches_own_type(*glob, reports, is_system))
            continue;
        for (size_t i = 0; i < reports->count; i++)
            is_incidental[i] = is_incidental[i] && !report_is_in_source(reports->items[i], *glob);
    }
    return is_incidental;
}
