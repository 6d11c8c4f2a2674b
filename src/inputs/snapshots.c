#include "inputs/snapshots.h"

#include "base/hash.h"
#include "inputs/system_code.h"
#include "report/read.h"
#include "target/cache.h"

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

enum stored_match match_stored_name(const struct store *store, const struct pattern *pattern,
                                    const char *name)
{
    const char *meaning = standard_alias_meaning(span_of(pattern->canonical));
    struct name_context context = {.store = store};
    enum match_quality quality = pattern_match(pattern, &context, name);

    if (!quality && meaning)
        quality = name_match(&context, meaning, name);
    if (quality)
        return quality == MATCH_EXACT ? STORED_EXACTLY : STORED_LOOSELY;
    return is_glob(pattern->typed) && glob_matches_name(pattern->typed, name) ? STORED_BY_GLOB
                                                                              : STORED_NONE;
}

static enum stored_match match_report(const struct store *store, const struct pattern *pattern,
                                      const struct report *report)
{
    enum stored_match best = match_stored_name(store, pattern, report->name);

    ARRAY_EACH (alias, report->aliases, report->alias_count) {
        enum stored_match match = match_stored_name(store, pattern, *alias);

        best = MAX(best, match);
    }
    return best;
}

bool report_is_called(const struct store *store, const struct report *report,
                      const struct pattern *pattern, bool as_glob)
{
    return match_report(store, pattern, report) >= (as_glob ? STORED_BY_GLOB : STORED_LOOSELY);
}

// The lines of a type's members are those of the first file that declares it.
static struct report_row *rows_without_lines(const struct report_row *rows, size_t count,
                                             struct arena *arena)
{
    struct report_row *copies = ARENA_ARRAY(arena, struct report_row, count);

    for (size_t i = 0; i < count; i++) {
        copies[i] = rows[i];
        copies[i].line = 0;
        copies[i].rows = rows_without_lines(rows[i].rows, rows[i].row_count, arena);
    }
    return copies;
}

// The filters see each file that declares the type, as they would among objects. Returns NULL if
// none is left, and otherwise a copy that is declared only in those that are.
static const struct report *filter_places(struct grouper *grouper, const struct report *report)
{
    struct report_place first = {report->file, report->path, report->line, report->other_places};
    struct arena *arena = &grouper->inputs->arena;
    struct report *kept = NULL;

    // A baseline does not even record a language.
    if (grouper->query->keeps_baselines && !report->path && report->language == LANGUAGE_OTHER) {
        struct query by_name = {.excludes = grouper->query->excludes,
                                .omissions = grouper->query->omissions};

        return query_filter(&by_name, report->name, report->size, NULL, false) ? report : NULL;
    }
    if (!report->other_places)
        return query_filter(grouper->query, report->name, report->size, report->path,
                            report->is_system)
                   ? report
                   : NULL;

    // The others are sorted, so this puts in front the file that objects would be shown in.
    const struct report_place *start = report->path ? &first : first.next;
    if (grouper->query->ignores_input_order && report->path &&
        strcmp(first.next->path, first.path) < 0) {
        start = place_list_add(&first, *first.next, arena);
        first.next = first.next->next;
    }
    for (const struct report_place *place = start; place; place = place->next) {
        bool is_system = place == &first
                             ? report->is_system
                             : is_system_type(report->name, place->path, report->language);

        if (!query_filter(grouper->query, report->name, report->size, place->path, is_system))
            continue;
        if (kept) {
            kept->other_places = place_list_add(kept->other_places, *place, arena);
            continue;
        }
        kept = arena_copy(arena, report, sizeof *report);
        kept->other_places = NULL;
        if (place == &first)
            continue;
        kept->file = place->file;
        kept->path = place->path;
        kept->line = place->line;
        kept->is_system = is_system;
        kept->rows = rows_without_lines(report->rows, report->row_count, arena);
    }
    return kept;
}

bool snapshots_add(struct grouper *grouper, const struct report *report, bool is_named)
{
    struct selected *selected = map_get(&grouper->by_layout, hash_pointer(report));
    const struct report *kept = selected ? NULL : filter_places(grouper, report);

    if (kept) {
        selected = groups_add(grouper, (struct selected){.name = kept->name,
                                                         .stored = kept,
                                                         .other_places = kept->other_places});
        map_put(&grouper->by_layout, hash_pointer(report), selected);
        ARRAY_EACH (alias, kept->aliases, kept->alias_count)
            VECTOR_PUSH(&selected->aliases, *alias);
        groups_note_input(grouper, selected,
                          hash_mix_string(hash_string(kept->input), kept->target), kept->input);
    }
    if (selected)
        selected->is_named |= is_named;
    return selected;
}

// As among objects, only the best matches of a pattern count.
bool snapshots_choose(struct grouper *grouper, const struct pattern *pattern, const char *text,
                      bool *is_filtered)
{
    struct inputs *inputs = grouper->inputs;
    AUTO(free) report_list indexed = {0};
    AUTO(free) report_list matches = {0};
    const report_list *candidates =
        pattern && !is_glob(pattern->typed) ? &indexed : &inputs->stored;
    enum stored_match best = STORED_NONE;
    bool is_found = false;

    if (candidates == &indexed)
        look_up_stored(inputs, pattern, &indexed);
    VECTOR_EACH (report, candidates) {
        enum stored_match match = pattern ? match_report(&inputs->store, pattern, *report)
                                  : !text || strstr((*report)->name, text) ? STORED_BY_GLOB
                                                                           : STORED_NONE;
        if (match > best)
            matches.count = 0;
        best = MAX(best, match);
        if (match && match == best)
            VECTOR_PUSH(&matches, *report);
    }
    VECTOR_EACH (report, &matches) {
        bool is_kept = snapshots_add(grouper, *report, best > STORED_BY_GLOB);

        is_found |= is_kept;
        *is_filtered |= !is_kept;
    }
    return is_found;
}

// One type may be in several inputs, which need not know equally much of it. A snapshot of one
// object lacks the bases that another object defines, and an early one lacks the digests of what
// is inside members. So each copy has three keys, from the coarsest to the finest.
enum knowledge {
    KNOWS_OUTLINE, // the size, and where its own members and bases begin
    KNOWS_ROWS,
    KNOWS_INSIDES,
    KNOWLEDGE_COUNT,
};

struct copy {
    struct selected *selected;
    size_t position;
    const char *path;
    enum knowledge knowledge;
    uint64_t keys[KNOWLEDGE_COUNT];
};

static uint64_t mix_insides(uint64_t hash, const struct report_row *rows, size_t count)
{
    ARRAY_EACH (row, rows, count)
        hash = mix_insides(row->inner_layout ? hash_mix(hash, row->inner_layout) : hash, row->rows,
                           row->row_count);
    return hash;
}

static struct copy describe_copy(const struct report *report)
{
    uint64_t outline =
        hash_mix(hash_mix_string(hash_string(report->name), report->target), report->size);
    uint64_t rows = report_signature(report);
    struct copy copy = {.knowledge = report->deep_padding.bytes == UNKNOWN ? KNOWS_OUTLINE
                                     : report->locks                       ? KNOWS_INSIDES
                                                                           : KNOWS_ROWS};

    ARRAY_EACH (row, report->rows, report->row_count)
        if (row->kind == ROW_MEMBER || row->kind == ROW_BASE)
            outline =
                hash_mix(hash_mix_string(hash_mix_string(outline, row->name), report_row_type(row)),
                         row->bit_size ? row->bit_offset : row->offset);
    copy.keys[KNOWS_OUTLINE] = outline;
    copy.keys[KNOWS_ROWS] = hash_mix(rows, KNOWS_ROWS);
    copy.keys[KNOWS_INSIDES] =
        mix_insides(hash_mix(rows + KNOWS_INSIDES, report->align), report->rows, report->row_count);
    return copy;
}

// Objects before snapshots, and then those that know the most: the first of equal copies stays.
static int compare_copies(const void *a, const void *b)
{
    const struct copy *first = a;
    const struct copy *second = b;
    int order = COMPARE(first->selected->stored != NULL, second->selected->stored != NULL);

    order = order ? order : COMPARE(second->knowledge, first->knowledge);
    if (!order && first->path && second->path)
        order = strcmp(first->path, second->path);
    return order ? order : COMPARE(first->position, second->position);
}

typedef VECTOR(struct copy) copy_list;

// The types from objects have been folded already, so only a snapshot's names can have repeats.
static void list_copies(struct grouper *grouper, copy_list *copies)
{
    const struct report_options wanted = {
        .types = true, .vftables = true, .deep_padding = true, .locks = true};
    SCOPED(map_free) struct map stored_names = {0};

    VECTOR_EACH (selected, grouper->chosen)
        if ((*selected)->stored)
            map_add(&stored_names, (uintptr_t)(*selected)->name);
    for (size_t i = 0; stored_names.count && i < grouper->chosen->count; i++) {
        SCOPED(arena_free) struct arena arena = {0};
        struct selected *selected = grouper->chosen->items[i];
        const struct report *report = selected->stored;

        if (!report && map_has(&stored_names, (uintptr_t)selected->name))
            report = inputs_report(grouper->inputs, selected, &wanted, &arena);
        if (!report)
            continue;

        struct copy copy = describe_copy(report);
        copy.selected = selected;
        copy.position = i;
        if (grouper->query->ignores_input_order)
            copy.path = report->path ? report->path : "";
        VECTOR_PUSH(copies, copy);
    }
}

void snapshots_fold(struct grouper *grouper)
{
    selection *chosen = grouper->chosen;
    AUTO(free) copy_list copies = {0};
    SCOPED(map_free) struct map kept_by_key = {0};
    size_t kept = 0;

    list_copies(grouper, &copies);
    VECTOR_SORT(&copies, compare_copies);
    VECTOR_EACH (copy, &copies) {
        const struct copy *earlier = map_get(&kept_by_key, copy->keys[KNOWS_INSIDES]);
        const struct copy *wiser = map_get(&kept_by_key, copy->keys[copy->knowledge]);

        if (!earlier && wiser && wiser->knowledge > copy->knowledge)
            earlier = wiser;
        if (earlier && copy->selected->stored) {
            groups_merge(grouper, earlier->selected, copy->selected);
            chosen->items[copy->position] = NULL;
            continue;
        }
        ARRAY_EACH (key, copy->keys, KNOWLEDGE_COUNT)
            if (!map_has(&kept_by_key, *key))
                map_put(&kept_by_key, *key, copy);
    }
    VECTOR_EACH (selected, chosen)
        if (*selected)
            chosen->items[kept++] = *selected;
    chosen->count = kept;
}

struct report *snapshots_report(const struct selected *selected,
                                const struct report_options *wanted, struct arena *arena)
{
    struct report *report = arena_copy(arena, selected->stored, sizeof *report);

    report->aliases = selected->aliases.items;
    report->alias_count = selected->aliases.count;
    report->other_places = selected->other_places;
    report->layout_number = selected->layout_number;
    report->layout_count = selected->layout_count;
    report->has_vftables &= wanted->vftables;
    if (wanted->details)
        report->cache_line = wanted->cache_line                 ? wanted->cache_line
                             : target_has_cache(report->target) ? USUAL_CACHE_LINE
                                                                : 0;
    return report;
}
