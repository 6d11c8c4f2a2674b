#include "inputs/snapshots.h"

#include "base/hash.h"
#include "report/read.h"

enum {
    USUAL_CACHE_LINE = 64,
};

void snapshots_add_file(struct inputs *inputs, const struct file *file)
{
    size_t first = inputs->stored.count;
    struct error *error = snapshot_read(file->bytes, file->path, &inputs->arena, &inputs->stored);

    if (error)
        problems_add(inputs->problems, error_within(error, "%s", file->path));
    else
        VECTOR_PUSH(&inputs->snapshot_paths, arena_strdup(&inputs->arena, file->path));
    for (size_t i = first; i < inputs->stored.count; i++)
        inputs->stored.items[i]->name = store_string(&inputs->store, inputs->stored.items[i]->name);
}

static bool is_called(const struct store *store, const struct pattern *pattern, bool as_glob,
                      const char *name)
{
    const char *meaning = standard_alias_meaning(span_of(pattern->canonical));
    struct name_context context = {.store = store};

    if (as_glob)
        return glob_matches_name(pattern->typed, name);
    return pattern_match(pattern, &context, name) ||
           (meaning && name_match(&context, meaning, name));
}

bool report_is_called(const struct store *store, const struct report *report,
                      const struct pattern *pattern, bool as_glob)
{
    ARRAY_EACH (alias, report->aliases, report->alias_count)
        if (is_called(store, pattern, as_glob, *alias))
            return true;
    return is_called(store, pattern, as_glob, report->name);
}

static bool choose_matching(struct grouper *grouper, const struct pattern *pattern, bool as_glob,
                            const char *text, bool *is_filtered)
{
    struct inputs *inputs = grouper->inputs;
    bool is_found = false;

    VECTOR_EACH (each, &inputs->stored) {
        const struct report *report = *each;

        if (pattern ? !report_is_called(&inputs->store, report, pattern, as_glob)
                    : text && !strstr(report->name, text))
            continue;
        if (!query_admits(grouper->query, report->name, report->path, report->is_system)) {
            *is_filtered = true;
            continue;
        }
        is_found = true;
        if (map_add(&grouper->by_layout, hash_pointer(report)))
            groups_add(grouper, (struct selected){.name = report->name,
                                                  .stored = report,
                                                  .is_named = pattern && !as_glob});
    }
    return is_found;
}

bool snapshots_choose(struct grouper *grouper, const struct pattern *pattern, const char *text,
                      bool *is_filtered)
{
    return choose_matching(grouper, pattern, false, text, is_filtered) ||
           (pattern && is_glob(pattern->typed) &&
            choose_matching(grouper, pattern, true, NULL, is_filtered));
}

void snapshots_fold(struct inputs *inputs, selection *chosen)
{
    SCOPED(map_free) struct map names = {0};
    SCOPED(map_free) struct map layouts = {0};
    size_t kept = 0;

    VECTOR_EACH (selected, chosen)
        if ((*selected)->stored)
            map_add(&names, (uintptr_t)(*selected)->name);
    VECTOR_EACH (selected, chosen) {
        SCOPED(arena_free) struct arena arena = {0};
        bool is_live_twin = !(*selected)->stored && map_has(&names, (uintptr_t)(*selected)->name);
        const struct report *report =
            is_live_twin
                ? inputs_report(inputs, *selected,
                                &(struct report_options){.types = true, .vftables = true}, &arena)
                : NULL;

        if (report)
            map_add(&layouts, report_signature(report));
    }
    VECTOR_EACH (selected, chosen)
        if (!(*selected)->stored || map_add(&layouts, report_signature((*selected)->stored)))
            chosen->items[kept++] = *selected;
    chosen->count = kept;
}

struct report *snapshots_report(const struct selected *selected,
                                const struct report_options *wanted, struct arena *arena)
{
    struct report *report = arena_copy(arena, selected->stored, sizeof *report);

    report->layout_number = selected->layout_number;
    report->layout_count = selected->layout_count;
    report->has_vftables &= wanted->vftables;
    if (wanted->details)
        report->cache_line = wanted->cache_line ? wanted->cache_line : USUAL_CACHE_LINE;
    return report;
}
