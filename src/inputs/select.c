// Answers a query: reads what it needs, and no more where it names its types.
#include "inputs/select.h"

#include "base/hash.h"
#include "base/parallel.h"
#include "inputs/closure.h"
#include "inputs/compile/instances.h"
#include "inputs/not_found.h"
#include "inputs/relations.h"
#include "inputs/shape_all.h"
#include "inputs/snapshots.h"

enum {
    MAX_MISSES_WITH_SUGGESTIONS = 20,
};

struct request {
    struct pattern pattern;
    struct pattern instance; // what stands for it in a compiled source file; or zeroed
    hit_list hits;
};

struct selector {
    struct inputs *inputs;
    const struct query *query;
    VECTOR(struct request) requests;
    struct keywords read;
    struct grouper grouper;
    size_t answered; // with --first: how many of the requests have a definition by now
    size_t misses;

    enum_report_list *enums; // NULL where the caller has no use for them
    struct named_values values;
};

static void read_everything(struct inputs *inputs)
{
    static const struct keywords none;

    inputs_read(inputs, &(struct read_request){.wanted = &none});
}

// Returns whether it has a hit.
static bool look_up_request(struct selector *selector, struct request *request)
{
    request->hits.count = 0;
    if (!asks_for_enum(request->pattern.typed))
        look_up_name(selector->inputs, &request->pattern, &request->hits);
    if (!request->hits.count && request->instance.typed)
        look_up_name(selector->inputs, &request->instance, &request->hits);
    return request->hits.count > 0;
}

static bool look_up_requests(struct selector *selector)
{
    bool all_hit = true;

    VECTOR_EACH (request, &selector->requests)
        all_hit &= look_up_request(selector, request);
    return all_hit;
}

// One reading serves every name that has no hit. Globs wait until they have missed too.
static void read_values(struct selector *selector)
{
    SCOPED_VECTOR(struct pattern) missed = {0};

    VECTOR_EACH (request, &selector->requests)
        if (!request->hits.count && !is_surely_glob(request->pattern.typed) &&
            !strstr(request->pattern.typed, "<unnamed") &&
            !strstr(request->pattern.typed, "<lambda"))
            VECTOR_PUSH(&missed, request->pattern);
    named_values_read(&selector->values, missed.items, missed.count);
}

static bool misses_are_enums(struct selector *selector)
{
    read_values(selector);
    VECTOR_EACH (request, &selector->requests)
        if (!request->hits.count &&
            !named_values_find_enums(&selector->values, selector->query, &request->pattern, NULL))
            return false;
    return true;
}

// A bare template name stands for all its instances, and those can be in any unit.
static bool is_answered(const struct selector *selector, const struct request *request)
{
    VECTOR_EACH (hit, &request->hits) {
        const struct record *record =
            hit->alias ? alias_target(hit->alias)->record : hit->definition->record;
        bool is_instance = !hit->alias && ends_with(record->name, ">") &&
                           !ends_with(request->pattern.canonical, ">");

        if (record && !is_instance &&
            query_admits(selector->query, record->name, record->path, false))
            return true;
    }
    return false;
}

static bool all_are_answered(void *context)
{
    struct selector *selector = context;

    for (; selector->answered < selector->requests.count; selector->answered++) {
        struct request *request = &selector->requests.items[selector->answered];

        if (!look_up_request(selector, request) || !is_answered(selector, request))
            return false;
    }
    return true;
}

// A typedef's record is read under its own name too, for its other aliases.
static void read_parts(struct selector *selector)
{
    struct inputs *inputs = selector->inputs;
    SCOPED(arena_free) struct arena arena = {0};
    AUTO(free) type_list roots = {0};

    VECTOR_EACH (request, &selector->requests)
        VECTOR_EACH (hit, &request->hits) {
            struct type root =
                hit->alias ? *alias_target(hit->alias)
                           : (struct type){.kind = TYPE_RECORD, .record = hit->definition->record};

            VECTOR_PUSH(&roots, arena_copy(&arena, &root, sizeof root));
            if (hit->alias && !selector->query->stops_at_first) {
                root.record = NULL;
                VECTOR_PUSH(&roots, arena_copy(&arena, &root, sizeof root));
            }
        }
    read_closure(inputs, &roots, &selector->read);
}

// Named types are read first even if everything must be read later, since only a search by name
// meets declarations and the typedefs inside classes.
static void read_requested(struct selector *selector)
{
    struct inputs *inputs = selector->inputs;
    const struct query *query = selector->query;
    bool needs_all = query_takes_all(query) || query->substrings.count;

    if (inputs->has_read_all && look_up_requests(selector))
        return;
    VECTOR_EACH (request, &selector->requests)
        needs_all |= is_surely_glob(request->pattern.typed) ||
                     !pattern_add_keywords(&request->pattern, &selector->read);
    VECTOR_EACH (request, &selector->requests)
        if (request->instance.typed)
            pattern_add_keywords(&request->instance, &selector->read);
    relations_add_keywords(query, needs_all, &selector->read, inputs->search_arena);
    if (selector->read.list.count) {
        bool stops_early = query->stops_at_first && !needs_all && !query_has_relations(query);

        inputs_read(inputs, &(struct read_request){
                                &selector->read, stops_early ? all_are_answered : NULL, selector});
        // Lookups during the reading may have indexed what was then dropped.
        if (stops_early)
            catalog_index_free(TAKE(inputs->index));
    }
    if (!needs_all && !inputs->has_read_all &&
        (look_up_requests(selector) || misses_are_enums(selector))) {
        read_parts(selector);
        return;
    }
    read_everything(inputs);
    look_up_requests(selector);
    read_values(selector);
}

static bool has_readable_input(const struct inputs *inputs)
{
    VECTOR_EACH (build, &inputs->builds)
        if (!(*build)->is_extra && !(*build)->is_broken)
            return true;
    return inputs->snapshot_paths.count > 0;
}

static struct error *explain_filtered(const char *what)
{
    return error_with_cure(
        error_new(ERROR_NOTHING, "%s is left out by --source, --exclude or --no-system", what),
        "loosen the filter; --all --format json shows each type's file");
}

static void sort_from(const struct selector *selector, size_t first)
{
    selection *chosen = selector->grouper.chosen;

    if (chosen->count > first)
        parallel_sort(chosen->items + first, chosen->count - first, sizeof(struct selected *),
                      compare_selected_by_name, selector->inputs->options.read.threads);
}

static bool choose_records(struct selector *selector, struct request *request, bool *is_filtered)
{
    size_t first = selector->grouper.chosen->count;
    bool is_glob_match = request->hits.count == 0 && is_glob(request->pattern.typed);
    bool is_found = false;

    if (is_glob_match)
        look_up_glob(selector->inputs, request->pattern.typed, &request->hits);
    VECTOR_EACH (hit, &request->hits)
        is_found |= groups_choose(&selector->grouper, *hit, !is_glob_match, is_filtered);
    is_found |= snapshots_choose(&selector->grouper, &request->pattern, NULL, is_filtered);
    sort_from(selector, first);
    return is_found;
}

static void choose_request(struct selector *selector, struct request *request)
{
    struct inputs *inputs = selector->inputs;
    const struct pattern *pattern = &request->pattern;
    bool is_filtered = false;

    if ((!asks_for_enum(pattern->typed) && choose_records(selector, request, &is_filtered)) ||
        !has_readable_input(inputs))
        return;
    if (selector->enums && !is_filtered && !query_has_relations(selector->query)) {
        named_values_read(&selector->values, pattern, 1);
        if (named_values_find_enums(&selector->values, selector->query, pattern, selector->enums))
            return;
    }
    problems_add_unanswered(
        inputs->problems, pattern->typed,
        is_filtered
            ? explain_filtered(arena_printf(inputs->search_arena, "type '%s'", pattern->typed))
            : explain_not_found(&selector->values, pattern,
                                selector->misses++ < MAX_MISSES_WITH_SUGGESTIONS));
}

// Until they are sorted, groups lie in memory in the order in which they are visited.
static bool sorts_last(const struct selector *selector)
{
    return query_takes_all(selector->query) && !selector->query->substrings.count &&
           !selector->inputs->snapshot_paths.count;
}

// With a NULL `text`, every type.
static void choose_containing(struct selector *selector, const char *text)
{
    struct inputs *inputs = selector->inputs;
    size_t first = selector->grouper.chosen->count;
    bool is_found = false;
    bool is_filtered = false;

    if (!text)
        shape_all(inputs);
    VECTOR_EACH (definition, &inputs->catalog.definitions)
        if (!(*definition)->is_extra && definition_is_listed(*definition) &&
            (!text || strstr((*definition)->record->name, text)))
            is_found |= groups_choose(&selector->grouper, (struct hit){*definition, NULL}, false,
                                      &is_filtered);
    VECTOR_EACH (alias, &inputs->catalog.aliases)
        if (!alias->is_extra && alias_target(alias->type)->naming == NAMED_BY_NOTHING &&
            (!text || strstr(alias->type->name, text)))
            is_found |= groups_choose(&selector->grouper, (struct hit){NULL, alias->type}, false,
                                      &is_filtered);
    is_found |= snapshots_choose(&selector->grouper, NULL, text, &is_filtered);
    if (!sorts_last(selector))
        sort_from(selector, first);
    if (is_found || !has_readable_input(inputs))
        return;

    struct error *error = is_filtered ? explain_filtered("every type")
                          : text ? error_new(ERROR_NOTHING, "no type's name contains '%s' in %s",
                                             text, describe_inputs(inputs))
                                 : error_new(ERROR_NOTHING, "no struct, class or union in %s",
                                             describe_inputs(inputs));
    problems_add_unanswered(inputs->problems, text ? text : "",
                            is_filtered ? error : cure_not_found(error, inputs));
}

// A file without debug info is only a note beside others, but an error where there are no others.
static void promote_notes(struct inputs *inputs)
{
    VECTOR_EACH (problem, inputs->problems)
        problem->is_note = false;
}

void inputs_read_everything(struct inputs *inputs)
{
    read_everything(inputs);
    if (!has_readable_input(inputs))
        promote_notes(inputs);
}

// To name a header is to name its types, even where it is one of the system's.
static void mark_types_of_sources(const struct inputs *inputs, selection *chosen)
{
    SCOPED(map_free) struct map paths = {0};

    VECTOR_EACH (path, &inputs->source_paths)
        map_add(&paths, hash_string(*path));
    for (size_t i = 0; paths.count && i < chosen->count; i++)
        if (chosen->items[i]->shape &&
            map_has(&paths, hash_string(chosen->items[i]->shape->record->path)))
            chosen->items[i]->is_named = true;
}

static struct request request_for(struct inputs *inputs, const char *typed)
{
    struct arena *arena = inputs->search_arena;
    struct request request = {.pattern = pattern_new(typed, arena)};

    if (inputs->source_paths.count && strchr(typed, '<'))
        request.instance = pattern_new(instance_alias(typed, arena), arena);
    return request;
}

// All but the relations.
static void select_by_name(struct inputs *inputs, const struct query *query, selection *result,
                           enum_report_list *enums)
{
    struct selector selector = {.inputs = inputs,
                                .query = query,
                                .grouper = {inputs, query, {0}, result},
                                .enums = enums,
                                .values = {.inputs = inputs}};

    VECTOR_EACH (typed, &query->types)
        VECTOR_PUSH(&selector.requests, request_for(inputs, *typed));
    read_requested(&selector);

    VECTOR_EACH (request, &selector.requests) {
        choose_request(&selector, request);
        VECTOR_FREE(&request->hits);
    }
    VECTOR_EACH (text, &query->substrings)
        choose_containing(&selector, *text);
    if (query_takes_all(query))
        choose_containing(&selector, NULL);

    size_t count = result->count;
    groups_finish(&selector.grouper);
    if (sorts_last(&selector) || result->count != count ||
        (query_takes_all(query) && selector.requests.count))
        sort_from(&selector, 0);
    mark_types_of_sources(inputs, result);
    if (!has_readable_input(inputs))
        promote_notes(inputs);
    VECTOR_FREE(&selector.requests);
    keywords_free(&selector.read);
    named_values_free(&selector.values);
}

static void apply_relations(struct inputs *inputs, const struct query *query, selection *chosen)
{
    if (query_has_relations(query)) {
        AUTO(relations_free) struct relations *relations = relations_new(inputs, query);

        relations_filter(relations, chosen);
    }
}

void inputs_select_with_enums(struct inputs *inputs, const struct query *query, selection *result,
                              enum_report_list *enums)
{
    select_by_name(inputs, query, result, enums);
    apply_relations(inputs, query, result);
}

void inputs_select(struct inputs *inputs, const struct query *query, selection *result)
{
    inputs_select_with_enums(inputs, query, result, NULL);
}

void inputs_select_pair(struct inputs *const sides[2], const struct query *query,
                        selection results[2])
{
    SCOPED(map_free) struct map names = {0};

    for (size_t side = 0; side < 2; side++)
        select_by_name(sides[side], query, &results[side], NULL);
    if (!query_has_relations(query))
        return;
    for (size_t side = 0; side < 2; side++) {
        AUTO(free) selection related = {0};

        VECTOR_EACH (selected, &results[side])
            VECTOR_PUSH(&related, *selected);
        apply_relations(sides[side], query, &related);
        VECTOR_EACH (selected, &related)
            map_add(&names, hash_string((*selected)->name));
    }
    ARRAY_EACH (result, results, 2) {
        size_t kept = 0;

        VECTOR_EACH (selected, result)
            if (map_has(&names, hash_string((*selected)->name)))
                result->items[kept++] = *selected;
        result->count = kept;
    }
}
