// A baseline holds no positions, so that it stays the same when code is moved. The exception is a
// name that is declared more than once: it lists the files, by which pairing.h tells them apart.
#include "gate/baseline_file.h"

#include "base/hash.h"
#include "gate/pairing.h"
#include "gate/spelling.h"
#include "report/write.h"

typedef VECTOR(struct declaration) declaration_list;

static uint64_t name_key(const struct report *report)
{
    return hash_mix_string(hash_comparable(report->name), report->target);
}

// Backwards, since each file is put in front of its type's list.
static int compare_by_file(const void *a, const void *b)
{
    const struct declaration *first = a;
    const struct declaration *second = b;

    return strcmp(second->file ? second->file : "", first->file ? first->file : "");
}

static void respell_rows(struct report_row *rows, size_t count, struct arena *arena)
{
    ARRAY_EACH (row, rows, count) {
        row->canonical_type = comparable_text(report_row_type(row), arena);
        respell_rows(row->rows, row->row_count, arena);
    }
}

// So that the file is the same from any compiler.
static void respell(struct report *report, struct arena *arena)
{
    respell_rows(report->rows, report->row_count, arena);
    ARRAY_EACH (table, report->vftables, report->vftable_count)
        ARRAY_EACH (slot, table->slots, table->slot_count)
            slot->signature = comparable_text(slot->signature, arena);
}

static void make_entries(struct check *check, declaration_list *declarations)
{
    SCOPED(map_free) struct map names = {0};
    SCOPED(map_free) struct map repeated_names = {0};
    SCOPED(map_free) struct map entries = {0};

    VECTOR_SORT(declarations, compare_by_file);
    VECTOR_EACH (each, declarations)
        if (!map_add(&names, name_key(each->report)))
            map_add(&repeated_names, name_key(each->report));
    check->baseline.count = 0;
    VECTOR_EACH (each, declarations) {
        struct report *entry = map_get(&entries, (uintptr_t)each->report);

        if (!entry) {
            entry = arena_copy(&check->arena, each->report, sizeof *entry);
            entry->file = entry->path = NULL;
            entry->other_places = NULL;
            respell(entry, &check->arena);
            map_put(&entries, (uintptr_t)each->report, entry);
            VECTOR_PUSH(&check->baseline, entry);
        }
        if (each->file && map_has(&repeated_names, name_key(entry)))
            entry->other_places =
                arena_copy(&check->arena,
                           &(struct report_place){each->file, each->file, 0, entry->other_places},
                           sizeof(struct report_place));
    }
    report_list_sort(&check->baseline);
}

size_t baseline_update(struct check *check)
{
    const struct query *query = &check->query;
    AUTO(free) pair_list pairs = {0};
    AUTO(free) declaration_list declarations = {0};
    SCOPED(map_free) struct map kept = {0};

    if (!query_is_narrowed(query))
        check->baseline.count = 0;
    VECTOR_EACH (report, &check->reports)
        (*report)->tells_namesakes_apart = true;
    pair_types(&check->baseline, &check->reports,
               &(struct pairing_options){.compares_vtables = true,
                                         .lacks_some_files =
                                             query->sources.count || query->excluded_sources.count},
               &check->repository, &pairs);
    VECTOR_EACH (pair, &pairs) {
        VECTOR_PUSH(&declarations, pair->after.report ? pair->after : pair->before);
        if (!pair->after.report)
            map_add(&kept, (uintptr_t)pair->before.report);
    }
    make_entries(check, &declarations);
    return kept.count;
}

void baseline_end(struct json *json, const report_list *baseline)
{
    bool lists_all_files = true;

    VECTOR_EACH (entry, baseline)
        lists_all_files &= (*entry)->tells_namesakes_apart;
    json_end_list(json);
    json_flag(json, "tells_namesakes_apart", lists_all_files);
    snapshot_end(json);
}
