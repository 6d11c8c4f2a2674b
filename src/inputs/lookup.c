#include "inputs/lookup.h"

#include "base/hash.h"
#include "model/type_text.h"

// Each index has the positions of one of the catalog's lists.
struct catalog_index {
    struct name_index lists[CATALOG_LIST_COUNT];
    struct name_index stored_names; // the names and aliases of the snapshots' types
    report_list stored_reports;     // ... and for each, whose it is
    size_t stored_count;
};

struct lookup {
    struct inputs *inputs;
    struct name_context context;
    const hit_list *candidates; // NULL for the whole catalog
    hit_list *hits;
    size_t first; // of this lookup's hits
    unsigned best_rank;
    struct map expansions;
};

bool definition_is_listed(const struct definition *definition)
{
    return definition->record->naming != NAMED_BY_NOTHING && !definition->record->is_variant;
}

void catalog_index_free(struct catalog_index *index)
{
    if (!index)
        return;
    ARRAY_EACH (list, index->lists, CATALOG_LIST_COUNT)
        name_index_free(list);
    name_index_free(&index->stored_names);
    VECTOR_FREE(&index->stored_reports);
    free(index);
}

static struct catalog_index *index_of(struct inputs *inputs)
{
    if (!inputs->index)
        inputs->index = xcalloc(1, sizeof *inputs->index);
    return inputs->index;
}

static const char *listed_name(const struct catalog *catalog, enum catalog_list list, size_t at)
{
    return list == CATALOG_DEFINITIONS      ? catalog->definitions.items[at]->record->name
           : list == CATALOG_ALIASES        ? catalog->aliases.items[at].type->name
           : list == CATALOG_NAMED_TYPEDEFS ? catalog->named_typedefs.items[at]->name
                                            : catalog->declared_names.items[at];
}

// The catalog grows between lookups, and shrinks when a file turns out to be unsound.
static struct name_index *updated_index(struct inputs *inputs, enum catalog_list list)
{
    const struct catalog *catalog = &inputs->catalog;
    const size_t counts[] = {catalog->definitions.count, catalog->aliases.count,
                             catalog->named_typedefs.count, catalog->declared_names.count};
    struct name_index *index = &index_of(inputs)->lists[list];

    if (index->names.count > counts[list])
        name_index_free(index);
    while (index->names.count < counts[list])
        name_index_add(index, listed_name(catalog, list, index->names.count));
    return index;
}

void pattern_find_candidates(const struct pattern *pattern, const struct name_context *context,
                             struct name_index *index, position_list *found)
{
    name_index_find(index, context, pattern->canonical, found);
    if (!strings_equal(pattern->typed, pattern->canonical))
        name_index_find(index, context, pattern->typed, found);
}

void look_up_positions(struct inputs *inputs, enum catalog_list list, const struct pattern *pattern,
                       position_list *found)
{
    struct name_context plain = {.store = &inputs->store};
    struct name_index *index = updated_index(inputs, list);
    size_t kept = 0;

    pattern_find_candidates(pattern, &plain, index, found);
    VECTOR_EACH (position, found)
        if (pattern_match(pattern, &plain, index->names.items[*position]))
            found->items[kept++] = *position;
    found->count = kept;
}

void look_up_stored(struct inputs *inputs, const struct pattern *pattern, report_list *candidates)
{
    struct catalog_index *index = index_of(inputs);
    struct name_context plain = {.store = &inputs->store};
    const char *meaning = standard_alias_meaning(span_of(pattern->canonical));
    AUTO(free) position_list found = {0};

    for (; index->stored_count < inputs->stored.count; index->stored_count++) {
        struct report *report = inputs->stored.items[index->stored_count];

        for (size_t i = 0; i <= report->alias_count; i++) {
            name_index_add(&index->stored_names, i ? report->aliases[i - 1] : report->name);
            VECTOR_PUSH(&index->stored_reports, report);
        }
    }
    pattern_find_candidates(pattern, &plain, &index->stored_names, &found);
    if (meaning)
        name_index_find(&index->stored_names, &plain, meaning, &found);
    VECTOR_EACH (position, &found)
        VECTOR_PUSH(candidates, index->stored_reports.items[*position]);
}

static const char *find_expansion(struct lookup *lookup, struct span name)
{
    struct inputs *inputs = lookup->inputs;
    const char *pattern = arena_strndup(inputs->search_arena, name.start, name.length);
    AUTO(free) position_list found = {0};
    SCOPED(text_free) struct text meaning = {0};

    look_up_positions(inputs, CATALOG_NAMED_TYPEDEFS, &(struct pattern){pattern, pattern}, &found);
    VECTOR_EACH (position, &found) {
        const struct type *type = inputs->catalog.named_typedefs.items[*position];

        if (!meaning.length || !type->is_member_typedef) {
            text_truncate(&meaning, 0);
            text_add_type(&meaning, type, TYPE_WITHOUT_TYPEDEFS);
        }
    }
    return arena_strdup(inputs->search_arena, text_string(&meaning));
}

static const char *expand_typedef(void *data, struct span name)
{
    struct lookup *lookup = data;
    uint64_t key = hash_span(name.start, name.length);
    const char *meaning = map_get(&lookup->expansions, key);

    if (!meaning) {
        meaning = find_expansion(lookup, name);
        map_put(&lookup->expansions, key, meaning);
    }
    return *meaning ? meaning : NULL;
}

static void offer(struct lookup *lookup, struct hit hit, enum match_quality quality, bool is_extra)
{
    bool is_member = hit.alias && hit.alias->is_member_typedef;
    unsigned rank = !is_extra * 8U + !is_member * 4U + quality;

    if (quality == MATCH_NONE || rank < lookup->best_rank)
        return;
    if (rank > lookup->best_rank)
        lookup->hits->count = lookup->first;
    lookup->best_rank = rank;
    VECTOR_PUSH(lookup->hits, hit);
}

static void offer_listed(struct lookup *lookup, const struct pattern *pattern,
                         enum catalog_list list)
{
    const struct catalog *catalog = &lookup->inputs->catalog;
    struct name_index *index = updated_index(lookup->inputs, list);
    AUTO(free) position_list found = {0};

    pattern_find_candidates(pattern, &lookup->context, index, &found);
    VECTOR_EACH (position, &found) {
        enum match_quality quality =
            pattern_match(pattern, &lookup->context, listed_name(catalog, list, *position));

        if (list == CATALOG_ALIASES) {
            const struct alias *alias = &catalog->aliases.items[*position];

            offer(lookup, (struct hit){NULL, alias->type}, quality, alias->is_extra);
        } else if (catalog->definitions.items[*position]->record->naming != NAMED_BY_NOTHING) {
            const struct definition *definition = catalog->definitions.items[*position];

            offer(lookup, (struct hit){definition, NULL}, quality, definition->is_extra);
        }
    }
}

static void offer_all(struct lookup *lookup, const struct pattern *pattern)
{
    if (!lookup->candidates) {
        offer_listed(lookup, pattern, CATALOG_DEFINITIONS);
        offer_listed(lookup, pattern, CATALOG_ALIASES);
        return;
    }
    VECTOR_EACH (hit, lookup->candidates)
        offer(lookup, *hit,
              pattern_match(pattern, &lookup->context,
                            hit->alias ? hit->alias->name : hit->definition->record->name),
              false);
}

void look_up_name(struct inputs *inputs, const struct pattern *pattern, hit_list *hits)
{
    look_up_name_among(inputs, pattern, NULL, hits);
}

void look_up_name_among(struct inputs *inputs, const struct pattern *pattern,
                        const hit_list *candidates, hit_list *hits)
{
    struct lookup lookup = {
        .inputs = inputs, .candidates = candidates, .hits = hits, .first = hits->count};
    const char *meaning = standard_alias_meaning(span_of(pattern->canonical));

    lookup.context = (struct name_context){&inputs->store, expand_typedef, &lookup};
    offer_all(&lookup, pattern);
    if (meaning && (hits->count == lookup.first || starts_with(pattern->canonical, "std::")))
        offer_all(&lookup, &(struct pattern){meaning, meaning});
    map_free(&lookup.expansions);
}

bool is_surely_glob(const char *typed)
{
    return strcspn(typed, "*?") < strcspn(typed, "<[(");
}

void look_up_glob(const struct inputs *inputs, const char *glob, hit_list *hits)
{
    VECTOR_EACH (definition, &inputs->catalog.definitions)
        if (!(*definition)->is_extra && definition_is_listed(*definition) &&
            glob_matches_name(glob, (*definition)->record->name))
            VECTOR_PUSH(hits, (struct hit){*definition, NULL});
    VECTOR_EACH (alias, &inputs->catalog.aliases)
        if (!alias->is_extra && !alias->type->is_member_typedef &&
            glob_matches_name(glob, alias->type->name))
            VECTOR_PUSH(hits, (struct hit){NULL, alias->type});
}

const char *describe_inputs(struct inputs *inputs)
{
    const struct build *first = NULL;
    size_t count = 0;
    bool is_one_file = true;

    VECTOR_EACH (build, &inputs->builds) {
        if ((*build)->is_extra || (*build)->is_broken)
            continue;
        first = first ? first : *build;
        is_one_file &= (*build)->binary->file == first->binary->file;
        count++;
    }
    if (!first && inputs->snapshot_paths.count == 1)
        return inputs->snapshot_paths.items[0];
    count += inputs->snapshot_paths.count;
    if (first && is_one_file && !inputs->snapshot_paths.count)
        return first->binary->file->path;
    return count ? arena_printf(inputs->search_arena, "the %zu inputs", count) : "the inputs";
}
