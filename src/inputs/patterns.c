#include "inputs/patterns.h"

#include "base/hash.h"
#include "inputs/snapshots.h"

// A name that a pattern might match: one in the catalog, or one of a type from a snapshot.
struct known_name {
    const char *text;
    struct hit hit;  // zeroed for a snapshot's
    size_t position; // in the selection, of a snapshot's
};

struct position_link {
    size_t position;
    const struct position_link *next;
};

struct matching {
    struct inputs *inputs;
    const selection *chosen;
    VECTOR(struct pattern) patterns;
    struct pattern_result *results;
    VECTOR(struct known_name) names;
    bool *is_spelt_out;   // by pattern: it is the very name of a type, so it uses no typedef
    struct map positions; // by layout key; vtables can give one key several types
    struct arena arena;
};

static void add_position(struct matching *matching, uint64_t key, size_t position)
{
    struct position_link link = {position, map_get(&matching->positions, key)};

    map_put(&matching->positions, key, arena_copy(&matching->arena, &link, sizeof link));
}

static void index_selection(struct matching *matching)
{
    for (size_t i = 0; i < matching->chosen->count; i++) {
        const struct selected *selected = matching->chosen->items[i];
        if (!selected->shape)
            continue;

        struct layout_keys keys = layout_keys_of(selected->name, selected->shape);
        add_position(matching, keys.meant, i);
        if (keys.written != keys.meant)
            add_position(matching, keys.written, i);
    }
}

static void list_names(struct matching *matching)
{
    const struct catalog *catalog = &matching->inputs->catalog;

    matching->names.count = 0;
    VECTOR_EACH (definition, &catalog->definitions)
        if (!(*definition)->is_extra && (*definition)->record->naming != NAMED_BY_NOTHING)
            VECTOR_PUSH(&matching->names,
                        (struct known_name){(*definition)->record->name, {*definition, NULL}, 0});
    VECTOR_EACH (alias, &catalog->aliases)
        if (!alias->is_extra)
            VECTOR_PUSH(&matching->names,
                        (struct known_name){alias->type->name, {NULL, alias->type}, 0});
    for (size_t i = 0; matching->inputs->stored.count && i < matching->chosen->count; i++) {
        const struct selected *selected = matching->chosen->items[i];

        VECTOR_PUSH(&matching->names, (struct known_name){selected->name, {0}, i});
        VECTOR_EACH (alias, &selected->aliases)
            VECTOR_PUSH(&matching->names, (struct known_name){*alias, {0}, i});
    }
}

// Whether a template argument may be a typedef, which stands for words that the pattern lacks.
static bool may_use_typedef(const char *typed, const struct map *typedefs)
{
    const char *word = strchr(typed, '<');

    for (size_t length = 0; word && *word; word += MAX(length, 1)) {
        for (length = 0; is_name_character(word[length]);)
            length++;
        if (length && (map_has(typedefs, hash_span(word, length)) ||
                       standard_alias_meaning((struct span){word, length})))
            return true;
    }
    return false;
}

// The words that a match must hold, whether the pattern turns out to be a name or a glob.
static void add_words(struct prefilter *filter, size_t index, const struct pattern *pattern,
                      const struct map *typedefs)
{
    const char *limit =
        may_use_typedef(pattern->typed, typedefs) ? strchr(pattern->typed, '<') : NULL;
    const char *meaning = standard_alias_meaning(span_of(pattern->canonical));
    const char *word = pattern->typed;

    for (size_t length = 0; !meaning && glob_next_word(&word, &length) && (!limit || word < limit);)
        if (memmem(pattern->canonical, strlen(pattern->canonical), word, length))
            prefilter_add_word(filter, index, word, length);
}

static void fill_prefilter(struct matching *matching, struct prefilter *filter)
{
    SCOPED(map_free) struct map typedefs = {0};
    SCOPED(text_free) struct text readable = {0};
    bool has_glob = false;

    VECTOR_EACH (type, &matching->inputs->catalog.named_typedefs) {
        struct span word = name_keyword(name_last_part(span_of((*type)->name), NULL).start);

        map_add(&typedefs, hash_span(word.start, word.length));
    }
    for (size_t i = 0; i < matching->patterns.count; i++) {
        add_words(filter, i, &matching->patterns.items[i], &typedefs);
        has_glob |= is_glob(matching->patterns.items[i].typed);
    }
    for (size_t i = 0; i < matching->names.count; i++) {
        const char *name = matching->names.items[i].text;

        prefilter_add_text(filter, i, name);
        // A glob is also tried on std::wstring where the name says std::basic_string<wchar_t>.
        if (has_glob && strstr(name, "basic_string")) {
            text_truncate(&readable, 0);
            text_add_readable(&readable, &matching->inputs->store, name);
            prefilter_add_text(filter, i, text_string(&readable));
        }
    }
}

static bool glob_matches_hit(const char *glob, const struct known_name *name)
{
    return (name->hit.alias ? !name->hit.alias->is_member_typedef
                            : definition_is_listed(name->hit.definition)) &&
           glob_matches_name(glob, name->text);
}

static bool is_in_catalog(const struct known_name *name)
{
    return name->hit.alias || name->hit.definition;
}

static void match_in_catalog(struct matching *matching, const struct pattern *pattern,
                             const index_list *candidates, struct pattern_result *result)
{
    AUTO(free) hit_list offered = {0};
    AUTO(free) hit_list hits = {0};

    VECTOR_EACH (index, candidates)
        if (is_in_catalog(&matching->names.items[*index]))
            VECTOR_PUSH(&offered, matching->names.items[*index].hit);
    look_up_name_among(matching->inputs, pattern, &offered, &hits);
    result->is_glob = !hits.count && is_glob(pattern->typed);
    for (size_t i = 0; result->is_glob && i < candidates->count; i++) {
        const struct known_name *name = &matching->names.items[candidates->items[i]];

        if (is_in_catalog(name) && glob_matches_hit(pattern->typed, name))
            VECTOR_PUSH(&hits, name->hit);
    }
    result->matches_nothing = !hits.count;
    VECTOR_EACH (hit, &hits) {
        matching->is_spelt_out[pattern - matching->patterns.items] |=
            hit->definition && strings_equal(hit->definition->record->name, pattern->canonical);

        struct layout_keys keys = layout_keys_of_hit(matching->inputs, *hit);
        const struct position_link *link = map_get(&matching->positions, keys.meant);

        for (link = link ? link : map_get(&matching->positions, keys.written); link;
             link = link->next)
            VECTOR_PUSH(&result->selected, link->position);
    }
}

static void match_in_snapshots(struct matching *matching, const struct pattern *pattern,
                               const index_list *candidates, struct pattern_result *result)
{
    size_t first = result->selected.count;
    enum stored_match best = STORED_NONE;

    VECTOR_EACH (index, candidates) {
        const struct known_name *name = &matching->names.items[*index];
        enum stored_match match =
            is_in_catalog(name) ? STORED_NONE
                                : match_stored_name(&matching->inputs->store, pattern, name->text);

        if (match > best)
            result->selected.count = first;
        best = MAX(best, match);
        if (match && match == best)
            VECTOR_PUSH(&result->selected, name->position);
    }
    result->is_glob &= best <= STORED_BY_GLOB;
    // What a snapshot holds beyond the selection has not been looked at.
    result->matches_nothing &= !best && !matching->inputs->stored.count;
}

static void match_all(struct matching *matching)
{
    SCOPED(prefilter_free) struct prefilter filter = {0};

    list_names(matching);
    fill_prefilter(matching, &filter);
    for (size_t i = 0; i < matching->patterns.count; i++) {
        const struct pattern *pattern = &matching->patterns.items[i];
        const index_list *candidates = prefilter_candidates(&filter, i);

        matching->results[i].selected.count = 0;
        match_in_catalog(matching, pattern, candidates, &matching->results[i]);
        match_in_snapshots(matching, pattern, candidates, &matching->results[i]);
    }
}

// Only a search by name meets the typedefs inside classes and those of scalars, as in Out::in_t
// and Box<size_t>. It reads the inputs again, so it is made only for the patterns that may need it.
static bool read_missing_names(struct matching *matching)
{
    struct inputs *inputs = matching->inputs;
    SCOPED(keywords_free) struct keywords wanted = {0};

    for (size_t i = 0; i < matching->patterns.count; i++) {
        const struct pattern *pattern = &matching->patterns.items[i];

        if (!is_surely_glob(pattern->typed) &&
            (!inputs->has_read_all || matching->results[i].matches_nothing ||
             (strchr(pattern->typed, '<') && !matching->is_spelt_out[i])))
            pattern_add_keywords(pattern, &wanted);
    }
    if (!wanted.list.count || !inputs->builds.count)
        return false;
    inputs_read(inputs, &(struct read_request){.wanted = &wanted});
    return true;
}

void inputs_match_patterns(struct inputs *inputs, const selection *chosen,
                           const string_list *patterns, struct pattern_result *results)
{
    struct matching matching = {.inputs = inputs, .chosen = chosen, .results = results};

    if (!patterns->count)
        return;
    VECTOR_EACH (typed, patterns)
        VECTOR_PUSH(&matching.patterns, pattern_new(*typed, &matching.arena));
    matching.is_spelt_out = ARENA_ARRAY(&matching.arena, bool, patterns->count);
    index_selection(&matching);
    match_all(&matching);
    if (read_missing_names(&matching))
        match_all(&matching);
    // A glob has been tried only on what the selection made the inputs read.
    for (size_t i = 0; i < patterns->count; i++)
        results[i].matches_nothing &= inputs->has_read_all || !results[i].is_glob;
    VECTOR_FREE(&matching.patterns);
    VECTOR_FREE(&matching.names);
    map_free(&matching.positions);
    arena_free(&matching.arena);
}
