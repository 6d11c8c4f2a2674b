#include "frontend/dwarf/unit_scan.h"

#include "frontend/dwarf/scan/probe.h"

void unit_scan_pool_reserve(struct unit_scan_pool *pool, size_t count,
                            const struct read_options *options)
{
    while (pool->scans.count < count) {
        struct unit_scan *scan = xcalloc(1, sizeof *scan);

        scan->outline.options = options;
        scan->scanner.keeps_abbrevs = true;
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

struct probe {
    const struct keywords *wanted;
    struct name_filter *filter; // to fill on the way; or NULL
    bool is_c_family;
};

// In C and C++ a name starts with its keyword, so the first letter rules out most.
static bool is_wanted(void *context, struct probed_type type)
{
    const struct probe *probe = context;

    if (probe->filter && !type.is_declaration)
        name_filter_add(probe->filter, type.name);
    if (!type.name ||
        (probe->is_c_family && !probe->wanted->first_letters[(unsigned char)*type.name]))
        return false;
    return keywords_want(probe->wanted, type.name, type.is_declaration);
}

// Scans the unit only if it may hold a wanted type, and otherwise leaves the outline empty.
static struct error *scan_if_wanted(struct unit_scan *scan, struct unit *unit,
                                    const struct keywords *wanted)
{
    struct outline *outline = &scan->outline;
    struct name_filter *filter = &unit->defined_names;
    struct probe probe = {wanted, NULL, is_c_family(&outline->toolchain)};

    // Only C++ leaves the parts of a type to other units, and so needs further rounds.
    if (!filter->bits && outline->toolchain.language == LANGUAGE_CXX &&
        !outline->options->wants_values)
        *(probe.filter = filter) = name_filter_new(unit->bytes.size);
    else if (wanted->skips_declarations && !name_filter_may_have(filter, wanted))
        outline->has_traits = true;
    if (outline->has_traits || !probe_unit(&scan->scanner.abbrevs, outline, is_wanted, &probe)) {
        outline->has_traits = true;
        return NULL;
    }

    struct error *error = scan_unit(&scan->scanner, outline);
    if (error || !outline->has_traits || scan->scanner.abbrevs.leads_elsewhere)
        name_filter_free(filter);
    else if (probe.filter) // the probe stopped at its first find
        VECTOR_EACH (index, &outline->landmarks)
            if (!(outline_entry(outline, *index)->flags & ENTRY_DECLARATION))
                name_filter_add(filter, outline_entry(outline, *index)->name);
    return error;
}

void unit_scan_run(struct unit_scan *scan, struct unit *unit, const struct keywords *wanted)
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
    else if (wanted->list.count)
        scan->error = scan_if_wanted(scan, unit, wanted);
    else
        scan->error = scan_unit(&scan->scanner, outline);
    if (outline->has_traits)
        candidates_find(&scan->candidates, outline, wanted);
}
