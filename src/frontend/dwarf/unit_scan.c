#include "frontend/dwarf/unit_scan.h"

void unit_scan_pool_reserve(struct unit_scan_pool *pool, size_t count,
                            const struct read_options *options)
{
    while (pool->scans.count < count) {
        struct unit_scan *scan = xcalloc(1, sizeof *scan);

        scan->outline.options = options;
        VECTOR_PUSH(&pool->scans, scan);
    }
}

void unit_scan_pool_free(struct unit_scan_pool *pool)
{
    VECTOR_EACH (scan, &pool->scans) {
        scanner_free(&(*scan)->scanner);
        outline_free(&(*scan)->outline);
        candidates_free(&(*scan)->candidates);
        error_free((*scan)->error);
        free(*scan);
    }
    VECTOR_FREE(&pool->scans);
}

static bool is_wanted(const void *keywords, const struct entry *entry)
{
    return keywords_want(keywords, entry);
}

void unit_scan_run(struct unit_scan *scan, const struct unit *unit, const struct keywords *wanted)
{
    struct outline *outline = &scan->outline;

    error_free(scan->error);
    scan->unit = unit;
    scan->error = outline_begin(outline, unit);
    if (scan->error)
        return;
    scan->scanner.abbrevs.reads_values = outline->options->wants_values;
    if (outline->options->index_mode == INDEX_UNUSED)
        abbrev_table_compile(&scan->scanner.abbrevs, unit);
    else if (wanted->list.count && !probe_unit(&scan->scanner, &outline->root, is_wanted, wanted))
        outline->has_traits = true; // it stays empty
    else
        scan->error = scan_unit(&scan->scanner, outline);
    if (outline->has_traits)
        candidates_find(&scan->candidates, outline, wanted);
}
