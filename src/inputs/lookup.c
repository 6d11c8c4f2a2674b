#include "inputs/lookup.h"

#include "base/hash.h"
#include "inputs/cures.h"
#include "model/type_text.h"

enum {
    MAX_SUGGESTIONS = 5,
    MAX_SUGGESTION_LENGTH = 200,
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

static const char *find_expansion(struct lookup *lookup, struct span name)
{
    struct inputs *inputs = lookup->inputs;
    const char *pattern = arena_strndup(inputs->search_arena, name.start, name.length);
    struct name_context plain = {.store = &inputs->store};
    SCOPED(text_free) struct text meaning = {0};

    VECTOR_EACH (type, &inputs->catalog.named_typedefs)
        if (name_match(&plain, pattern, (*type)->name) &&
            (!meaning.length || !(*type)->is_member_typedef)) {
            text_truncate(&meaning, 0);
            text_add_type(&meaning, *type, TYPE_WITHOUT_TYPEDEFS);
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

static void offer_all(struct lookup *lookup, const struct pattern *pattern)
{
    const struct catalog *catalog = &lookup->inputs->catalog;

    if (lookup->candidates) {
        VECTOR_EACH (hit, lookup->candidates)
            offer(lookup, *hit,
                  pattern_match(pattern, &lookup->context,
                                hit->alias ? hit->alias->name : hit->definition->record->name),
                  false);
        return;
    }
    VECTOR_EACH (definition, &catalog->definitions)
        if ((*definition)->record->naming != NAMED_BY_NOTHING)
            offer(lookup, (struct hit){*definition, NULL},
                  pattern_match(pattern, &lookup->context, (*definition)->record->name),
                  (*definition)->is_extra);
    VECTOR_EACH (alias, &catalog->aliases)
        offer(lookup, (struct hit){NULL, alias->type},
              pattern_match(pattern, &lookup->context, alias->type->name), alias->is_extra);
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

struct suggestion {
    const char *name;
    size_t distance;
};

// Typing mistakes count first, then names that merely contain the word. SIZE_MAX is too far.
static size_t name_distance(const char *word, const char *name)
{
    struct span keyword = name_keyword(name_last_part(span_of(name), NULL).start);
    AUTO(free) char *own = xstrndup(keyword.start, keyword.length);
    size_t length = strlen(word);
    size_t limit = length < 4 ? 1 : length < 10 ? 2 : 3;
    size_t distance = edit_distance(word, own, limit);

    if (distance <= limit && distance < length)
        return distance;
    return length >= 3 && strcasestr(name, word) ? limit + 1 : SIZE_MAX;
}

static int compare_suggestions(const void *a, const void *b)
{
    const struct suggestion *first = a;
    const struct suggestion *second = b;

    if (first->distance != second->distance)
        return COMPARE(first->distance, second->distance);
    int by_length = COMPARE(strlen(first->name), strlen(second->name));
    return by_length ? by_length : strcmp(first->name, second->name);
}

static void text_add_suggestions(struct text *message, const struct pattern *pattern,
                                 const string_list *names)
{
    struct span keyword = name_keyword(name_last_part(span_of(pattern->canonical), NULL).start);
    AUTO(free) char *word = xstrndup(keyword.start, keyword.length);
    SCOPED_VECTOR(struct suggestion) near = {0};
    size_t shown = 0;

    VECTOR_EACH (name, names) {
        struct suggestion suggestion = {*name, name_distance(word, *name)};

        if (suggestion.distance != SIZE_MAX && strlen(*name) <= MAX_SUGGESTION_LENGTH)
            VECTOR_PUSH(&near, suggestion);
    }
    VECTOR_SORT(&near, compare_suggestions);
    VECTOR_EACH (each, &near)
        if (shown < MAX_SUGGESTIONS && each->distance <= near.items[0].distance + 1 &&
            (each == near.items || !strings_equal(each->name, each[-1].name)))
            text_printf(message, "%s'%s'", shown++ ? ", " : "; did you mean ", each->name);
    text_add(message, shown ? "?" : "");
}

static const char *find_declaration(struct inputs *inputs, const struct pattern *pattern)
{
    struct name_context context = {.store = &inputs->store};
    const char *meaning = standard_alias_meaning(span_of(pattern->canonical));

    VECTOR_EACH (name, &inputs->catalog.declared_names)
        if (pattern_match(pattern, &context, *name) ||
            (meaning && name_match(&context, meaning, *name)))
            return *name;
    VECTOR_EACH (alias, &inputs->catalog.aliases)
        if (pattern_match(pattern, &context, alias->type->name))
            return alias_target(alias->type)->name;
    return NULL;
}

static struct error *explain_typedef(struct inputs *inputs, const struct pattern *pattern)
{
    struct name_context context = {.store = &inputs->store};
    SCOPED(text_free) struct text meaning = {0};

    VECTOR_EACH (type, &inputs->catalog.named_typedefs)
        if (!(*type)->is_member_typedef && pattern_match(pattern, &context, (*type)->name)) {
            text_add_type(&meaning, *type, TYPE_WITHOUT_TYPEDEFS);
            return error_new(ERROR_NOTHING,
                             "no type '%s' with a layout in %s: it is a typedef for %s",
                             pattern->typed, describe_inputs(inputs), meaning.data);
        }
    return NULL;
}

struct error *explain_not_found(struct inputs *inputs, const struct pattern *pattern)
{
    const char *declared = find_declaration(inputs, pattern);
    struct error *error = declared ? NULL : explain_typedef(inputs, pattern);
    SCOPED(text_free) struct text suggestions = {0};
    AUTO(free) string_list names = {0};

    if (declared)
        return cure_missing_definition(
            error_new(ERROR_NOTHING,
                      "no definition of type '%s' in %s: '%s' is only declared there",
                      pattern->typed, describe_inputs(inputs), declared),
            &inputs->store, declared);
    if (error)
        return error;
    VECTOR_EACH (definition, &inputs->catalog.definitions)
        if (definition_is_listed(*definition))
            VECTOR_PUSH(&names, (*definition)->record->name);
    VECTOR_EACH (alias, &inputs->catalog.aliases)
        if (!alias->type->is_member_typedef)
            VECTOR_PUSH(&names, alias->type->name);
    VECTOR_EACH (report, &inputs->stored)
        VECTOR_PUSH(&names, (*report)->name);
    text_add_suggestions(&suggestions, pattern, &names);
    return cure_missing_type(error_new(ERROR_NOTHING, "no type '%s' in %s%s", pattern->typed,
                                       describe_inputs(inputs), text_string(&suggestions)),
                             &inputs->store);
}
