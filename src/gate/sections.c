#include "gate/sections.h"

#include "base/hash.h"
#include "inputs/patterns.h"

// A file that declares some of the types.
struct source_file {
    const char *path;
    index_list types;
    // The last sections whose `source` and `exclude-source` it matched, which saves clearing flags.
    const struct rule *included_by, *excluded_by;
    bool is_used; // by that `included_by` section, for a type that it applies to
};

struct matcher {
    const report_list *headings;
    const struct repository *repository;
    struct type_sections *result;
    struct arena *arena;

    // One for each selector, in the order of the sections.
    struct pattern_result *type_results;
    index_list *file_results; // `source`, then `exclude-source`

    size_t type_count, file_count;

    VECTOR(struct source_file *) files;
    struct map files_by_path;
    struct section_match **last_matches; // by type
};

// One section, and where its selectors' results are.
struct resolved_rule {
    struct rule *rule;
    const struct pattern_result *types;
    const index_list *sources, *excluded;
};

static struct source_file *file_of(const struct matcher *matcher, const char *path)
{
    return map_get(&matcher->files_by_path, hash_string(path));
}

static struct source_file *file_at(const struct matcher *matcher, size_t index)
{
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): every index comes from this list
    return matcher->files.items[index];
}

static void list_files(struct matcher *matcher)
{
    for (size_t i = 0; i < matcher->headings->count; i++) {
        struct report_place first = report_first_place(matcher->headings->items[i]);

        for (const struct report_place *place = &first; place && place->path; place = place->next) {
            struct source_file *file = file_of(matcher, place->path);

            if (!file) {
                file = ARENA_NEW(matcher->arena, struct source_file);
                file->path = place->path;
                map_put(&matcher->files_by_path, hash_string(place->path), file);
                VECTOR_PUSH(&matcher->files, file);
            }
            VECTOR_PUSH(&file->types, i);
        }
    }
}

static void look_up_sources(struct matcher *matcher, const string_list *globs)
{
    SCOPED(prefilter_free) struct prefilter filter = {0};

    list_files(matcher);
    for (size_t i = 0; i < globs->count; i++) {
        const char *word = globs->items[i];
        bool needs_its_words = !strstr(word, "/.."); // a/../b has no a

        for (size_t length = 0; needs_its_words && glob_next_word(&word, &length);)
            prefilter_add_word(&filter, i, word, length);
    }
    for (size_t i = 0; i < matcher->files.count; i++)
        prefilter_add_text(&filter, i, file_at(matcher, i)->path);
    for (size_t i = 0; i < globs->count; i++) {
        const index_list *candidates = prefilter_candidates(&filter, i);
        for (size_t j = 0; j < candidates->count; j++)
            if (source_matches(file_at(matcher, candidates->items[j])->path, globs->items[i]))
                VECTOR_PUSH(&matcher->file_results[i], candidates->items[j]);
    }
}

static void look_up_selectors(struct matcher *matcher, const struct rules *rules,
                              struct inputs *inputs, const selection *chosen)
{
    AUTO(free) string_list names = {0};
    AUTO(free) string_list globs = {0};

    VECTOR_EACH (rule, &rules->list) {
        VECTOR_EACH (type, &rule->types)
            VECTOR_PUSH(&names, type->text);
        VECTOR_EACH (source, &rule->sources)
            VECTOR_PUSH(&globs, source->text);
        VECTOR_EACH (source, &rule->excluded_sources)
            VECTOR_PUSH(&globs, source->text);
    }
    matcher->type_count = names.count;
    matcher->file_count = globs.count;
    matcher->type_results = ARENA_ARRAY(matcher->arena, struct pattern_result, names.count);
    matcher->file_results = ARENA_ARRAY(matcher->arena, index_list, globs.count);
    inputs_match_patterns(inputs, chosen, &names, matcher->type_results);
    if (globs.count)
        look_up_sources(matcher, &globs);
}

// A name asks for a system type. So does a pattern that matches nothing else, while `type = *` is
// meant for the user's own types.
static void ask_for(struct matcher *matcher, const index_list *types, bool is_name)
{
    VECTOR_EACH (type, types)
        if (!is_name && !is_system_report(matcher->repository, matcher->headings->items[*type]))
            return;
    VECTOR_EACH (type, types)
        matcher->result[*type].is_incidental = false;
}

static void ask_for_system_types(struct matcher *matcher, struct resolved_rule section)
{
    if (section.rule->is_acceptance)
        return;
    for (size_t i = 0; i < section.rule->types.count; i++)
        ask_for(matcher, &section.types[i].selected, !section.types[i].is_glob);
    for (size_t i = 0; i < section.rule->sources.count && !section.rule->types.count; i++) {
        AUTO(free) index_list types = {0};

        VECTOR_EACH (file, &section.sources[i])
            VECTOR_EACH (type, &file_at(matcher, *file)->types)
                VECTOR_PUSH(&types, *type);
        ask_for(matcher, &types, false);
    }
}

static void add_match(struct matcher *matcher, size_t type, struct section_match match)
{
    struct section_match *last = matcher->last_matches[type];

    if (last && last->rule == match.rule)
        return;
    matcher->last_matches[type] = arena_copy(matcher->arena, &match, sizeof match);
    if (last)
        last->next = matcher->last_matches[type];
    else
        matcher->result[type].matches = matcher->last_matches[type];
}

// A section applies if any file that declares the type is among its sources, and not excluded.
// Returns whether one is among them at all.
static bool apply_to_type(struct matcher *matcher, struct rule *rule, size_t type)
{
    struct report_place first = report_first_place(matcher->headings->items[type]);
    bool has_files = rule->sources.count || rule->excluded_sources.count;
    bool is_included = false;

    if (matcher->result[type].is_incidental)
        return false;
    for (const struct report_place *place = &first; place; place = place->next) {
        struct source_file *file = has_files && place->path ? file_of(matcher, place->path) : NULL;

        if (rule->sources.count && (!file || file->included_by != rule))
            continue;
        is_included = true;
        if (file)
            file->is_used = true;
        if (file && file->excluded_by == rule)
            matcher->result[type].is_exempt |= !rule->is_acceptance;
        else
            add_match(matcher, type,
                      (struct section_match){rule, file ? *place : (struct report_place){0}, NULL});
    }
    return is_included;
}

static void mark_files(struct matcher *matcher, struct resolved_rule section)
{
    for (size_t i = 0; i < section.rule->sources.count; i++)
        VECTOR_EACH (file, &section.sources[i]) {
            file_at(matcher, *file)->included_by = section.rule;
            file_at(matcher, *file)->is_used = false;
        }
    for (size_t i = 0; i < section.rule->excluded_sources.count; i++)
        VECTOR_EACH (file, &section.excluded[i]) {
            file_at(matcher, *file)->excluded_by = section.rule;
            section.rule->excluded_sources.items[i].has_matched = true;
        }
}

static void apply_section(struct matcher *matcher, struct resolved_rule section)
{
    struct rule *rule = section.rule;

    mark_files(matcher, section);
    for (size_t i = 0; i < rule->types.count; i++) {
        rule->types.items[i].matches_nothing = section.types[i].matches_nothing;
        VECTOR_EACH (type, &section.types[i].selected)
            rule->types.items[i].has_matched |= apply_to_type(matcher, rule, *type);
    }
    for (size_t i = 0; i < rule->sources.count; i++)
        VECTOR_EACH (index, &section.sources[i]) {
            const struct source_file *file = file_at(matcher, *index);

            for (size_t j = 0; j < file->types.count && !rule->types.count; j++)
                apply_to_type(matcher, rule, file->types.items[j]);
            rule->sources.items[i].has_matched |= file->is_used;
        }
    for (size_t i = 0; i < matcher->headings->count && !rule->types.count && !rule->sources.count;
         i++)
        apply_to_type(matcher, rule, i);
}

static void visit_sections(struct matcher *matcher, struct rules *rules,
                           void (*visit)(struct matcher *, struct resolved_rule))
{
    size_t types = 0;
    size_t files = 0;

    VECTOR_EACH (rule, &rules->list) {
        size_t excluded = files + rule->sources.count;

        visit(matcher, (struct resolved_rule){rule, &matcher->type_results[types],
                                              &matcher->file_results[files],
                                              &matcher->file_results[excluded]});
        types += rule->types.count;
        files = excluded + rule->excluded_sources.count;
    }
}

void match_sections(struct rules *rules, struct inputs *inputs, const selection *chosen,
                    const report_list *headings, const struct repository *repository,
                    struct type_sections *result, struct arena *arena)
{
    AUTO(free) struct section_match **last_matches = xcalloc(chosen->count, sizeof *last_matches);
    struct matcher matcher = {headings, repository, result, arena, .last_matches = last_matches};

    look_up_selectors(&matcher, rules, inputs, chosen);
    visit_sections(&matcher, rules, ask_for_system_types);
    visit_sections(&matcher, rules, apply_section);

    ARRAY_EACH (found, matcher.type_results, matcher.type_count)
        VECTOR_FREE(&found->selected);
    ARRAY_EACH (found, matcher.file_results, matcher.file_count)
        VECTOR_FREE(found);
    VECTOR_EACH (file, &matcher.files)
        VECTOR_FREE(&(*file)->types);

    VECTOR_FREE(&matcher.files);
    map_free(&matcher.files_by_path);
}
