#include "inputs/relations.h"

#include "inputs/not_found.h"

#include <inttypes.h>

enum relation_kind {
    RELATION_CONTAINS,
    RELATION_POINTS_TO,
    RELATION_DERIVED_FROM,
    RELATION_KIND_COUNT,
};

// One part of a record, and so one step on a path into it.
struct step {
    const struct member *member; // NULL for a base or a variant
    const char *variant;         // NULL for a member or a base
    const struct type *type;
};

// What a search of one record came to.
struct finding {
    struct step first; // towards the type; its `type` is NULL where there is none
    bool is_uncertain; // there is none in sight, but a part is only declared
};

struct relation {
    enum relation_kind kind;
    struct pattern pattern;
    const char *keyword; // every name that matches has it; NULL for a glob
    struct map records;  // the names of those that the pattern stands for
    struct map verdicts; // by any other name, whether the pattern matches it
    struct map findings; // by shape
    bool was_met;        // some part has the type
};

struct relations {
    struct inputs *inputs;
    const struct query *query;
    VECTOR(struct relation) list;
    struct arena arena;
};

static const string_list *names_of_kind(const struct query *query, enum relation_kind kind)
{
    return kind == RELATION_CONTAINS    ? &query->contained
           : kind == RELATION_POINTS_TO ? &query->pointees
                                        : &query->bases;
}

// A typedef in a template argument is found only by name.
void relations_add_keywords(const struct query *query, bool reads_all, struct keywords *keywords,
                            struct arena *arena)
{
    for (enum relation_kind kind = 0; kind < RELATION_KIND_COUNT; kind++)
        VECTOR_EACH (name, names_of_kind(query, kind)) {
            struct pattern pattern = pattern_new(*name, arena);

            if (!reads_all || strchr(*name, '<'))
                pattern_add_keywords(&pattern, keywords);
        }
}

static void add_relation(struct relations *relations, enum relation_kind kind, const char *name)
{
    struct relation relation = {.kind = kind, .pattern = pattern_new(name, &relations->arena)};
    AUTO(free) hit_list hits = {0};

    if (!is_surely_glob(name)) {
        struct span keyword =
            name_keyword(name_last_part(span_of(relation.pattern.canonical), NULL).start);

        relation.keyword = arena_strndup(&relations->arena, keyword.start, keyword.length);
    }
    look_up_name(relations->inputs, &relation.pattern, &hits);
    if (!hits.count && is_glob(name))
        look_up_glob(relations->inputs, name, &hits);
    VECTOR_EACH (hit, &hits) {
        const struct type *target = hit->alias ? alias_target(hit->alias) : NULL;

        if (!target || target->naming != NAMED_BY_NOTHING)
            map_add(&relation.records,
                    (uintptr_t)(target ? target->name : hit->definition->record->name));
    }
    VECTOR_PUSH(&relations->list, relation);
}

struct relations *relations_new(struct inputs *inputs, const struct query *query)
{
    struct relations *relations = xmalloc(sizeof *relations);

    *relations = (struct relations){.inputs = inputs, .query = query};
    for (enum relation_kind kind = 0; kind < RELATION_KIND_COUNT; kind++)
        VECTOR_EACH (name, names_of_kind(query, kind))
            add_relation(relations, kind, *name);
    return relations;
}

void relations_free(struct relations *relations)
{
    VECTOR_EACH (relation, &relations->list) {
        map_free(&relation->records);
        map_free(&relation->verdicts);
        map_free(&relation->findings);
    }
    VECTOR_FREE(&relations->list);
    arena_free(&relations->arena);
    free(relations);
}

// Enums, scalars and records that are only declared are not in the catalog, so their names are
// matched here. Where the catalog had an answer, only as good a match counts.
static bool matches_name(const struct relations *relations, struct relation *relation,
                         const char *name)
{
    static const bool verdicts[] = {false, true};
    const char *typed = relation->pattern.typed;

    if (relation->keyword && !strstr(name, relation->keyword))
        return false;

    const bool *known = map_get(&relation->verdicts, (uintptr_t)name);
    if (!known) {
        enum match_quality quality = pattern_match(
            &relation->pattern, &(struct name_context){.store = &relations->inputs->store}, name);

        known = &verdicts[quality == MATCH_EXACT || (quality && !relation->records.count) ||
                          (!relation->keyword && glob_matches_name(typed, name))];
        map_put(&relation->verdicts, (uintptr_t)name, known);
    }
    return *known;
}

// Whether the type itself is the one asked for, apart from what it is built from.
static bool is_asked_for(const struct relations *relations, struct relation *relation,
                         const struct type *type)
{
    if (!type->name || (type->is_member_typedef && relation->records.count))
        return false;
    return (type->kind == TYPE_RECORD && map_has(&relation->records, (uintptr_t)type->name)) ||
           matches_name(relations, relation, type->name);
}

// Go's pointers come as a name alone, such as "*main.Node".
static bool is_go_pointer_to(const struct relations *relations, struct relation *relation,
                             const struct type *type)
{
    return type->kind == TYPE_SCALAR && type->toolchain->language == LANGUAGE_GO &&
           type->name[0] == '*' &&
           matches_name(relations, relation, type->name + strspn(type->name, "*"));
}

// Follows typedefs, qualifiers and arrays, and for --points-to pointers too.
static bool leads_to_target(const struct relations *relations, struct relation *relation,
                            const struct type *type)
{
    bool needs_pointer = relation->kind == RELATION_POINTS_TO;

    for (bool counts = !needs_pointer; type; type = type->target) {
        if (counts ? is_asked_for(relations, relation, type)
                   : is_go_pointer_to(relations, relation, type))
            return relation->was_met = true;
        if (type->kind == TYPE_ENUM || type->kind == TYPE_FUNCTION ||
            type->kind == TYPE_MEMBER_POINTER || (type_is_pointer(type) && !needs_pointer))
            break;
        counts |= type_is_pointer(type);
    }
    return false;
}

// The parts that a relation can lead through: the bases, then the members, then the variants.
// `*position` starts at 0. Returns false after the last.
static bool next_step(const struct record *record, enum relation_kind kind, size_t *position,
                      struct step *step)
{
    size_t index = kind == RELATION_POINTS_TO ? MAX(*position, record->base_count) : *position;
    size_t variants_start = (size_t)record->base_count + record->member_count;

    while (index >= record->base_count && index < variants_start &&
           record->members[index - record->base_count].is_vfptr)
        index++;
    *position = index + 1;
    if (index < record->base_count) {
        *step = (struct step){.type = record->bases[index].type};
    } else if (kind == RELATION_DERIVED_FROM || index >= variants_start + record->variant_count) {
        return false;
    } else if (index < variants_start) {
        const struct member *member = &record->members[index - record->base_count];

        *step = (struct step){.member = member, .type = member->type};
    } else {
        const struct variant *variant = &record->variants[index - variants_start];

        *step = (struct step){.variant = variant->name, .type = variant->type};
    }
    return true;
}

// What an anonymous member or a Rust variant holds is the record's own.
static bool is_transparent(struct step step)
{
    return step.variant || (step.member && !step.member->name);
}

static const struct shape *shape_behind(const struct relations *relations, struct step step)
{
    return shape_of_type(&relations->inputs->shapes, type_innermost(step.type));
}

static const struct finding *search(struct relations *relations, struct relation *relation,
                                    const struct shape *shape);

static struct finding try_step(struct relations *relations, struct relation *relation,
                               struct step step)
{
    if (!step.variant && leads_to_target(relations, relation, step.type))
        return (struct finding){.first = step};
    if (type_innermost(step.type)->kind != TYPE_RECORD ||
        (relation->kind == RELATION_POINTS_TO && !is_transparent(step)))
        return (struct finding){0};

    const struct shape *shape = shape_behind(relations, step);
    const struct finding *inner = shape ? search(relations, relation, shape) : NULL;
    return inner && inner->first.type
               ? (struct finding){.first = step}
               : (struct finding){.is_uncertain = !inner || inner->is_uncertain};
}

// Each record is searched once. Its finding starts empty, which ends a loop through declarations.
static const struct finding *search(struct relations *relations, struct relation *relation,
                                    const struct shape *shape)
{
    struct finding *finding = map_get(&relation->findings, (uintptr_t)shape);
    struct step step;

    if (finding)
        return finding;
    finding = ARENA_NEW(&relations->arena, struct finding);
    map_put(&relation->findings, (uintptr_t)shape, finding);
    for (size_t position = 0;
         !finding->first.type && next_step(shape->record, relation->kind, &position, &step);) {
        struct finding tried = try_step(relations, relation, step);

        finding->first = tried.first;
        finding->is_uncertain = !tried.first.type && (finding->is_uncertain || tried.is_uncertain);
    }
    return finding;
}

// "queues[].head", "Base::head", or "Middle : Base" for a base of a base.
static void add_path(struct relations *relations, struct relation *relation, struct step step,
                     struct text *path)
{
    for (bool follows_base = false;;) {
        bool is_base = !step.member && !step.variant;
        const char *name = is_base        ? type_bare(step.type)->name
                           : step.variant ? step.variant
                                          : step.member->name;

        if (name) {
            text_add(path, !path->length ? "" : is_base ? " : " : follows_base ? "::" : ".");
            text_add(path, name);
            follows_base = is_base;
        }
        for (const struct type *type = type_bare(step.type); type->kind == TYPE_ARRAY;
             type = type_bare(type->target))
            text_add(path, "[]");
        if (!step.variant && leads_to_target(relations, relation, step.type))
            return;
        step = search(relations, relation, shape_behind(relations, step))->first;
    }
}

// One path for each of the record's own parts that leads to the type.
static void list_matches(struct relations *relations, struct relation *relation,
                         const struct shape *shape, struct map *entered, string_list *matches)
{
    struct step step;

    if (!map_add(entered, (uintptr_t)shape))
        return;
    for (size_t position = 0; next_step(shape->record, relation->kind, &position, &step);) {
        SCOPED(text_free) struct text path = {0};

        if (!try_step(relations, relation, step).first.type)
            continue;
        if (step.member && !step.member->name && !leads_to_target(relations, relation, step.type)) {
            list_matches(relations, relation, shape_behind(relations, step), entered, matches);
            continue;
        }
        add_path(relations, relation, step, &path);
        VECTOR_PUSH(matches, arena_strdup(relations->inputs->search_arena,
                                          path.length ? path.data : type_bare(step.type)->name));
    }
}

static bool has_size(const struct query *query, uint64_t size)
{
    return !query->size.is_given ||
           (size != UNKNOWN && size >= query->size.min && size <= query->size.max);
}

// `*is_uncertain` is set where the type is left out only because a part of it cannot be seen.
static bool admits(struct relations *relations, struct selected *selected, bool *is_uncertain)
{
    const struct shape *shape = selected->shape;
    AUTO(free) string_list matches = {0};
    bool is_open = false;

    if (!has_size(relations->query, shape ? shape->record->size : selected->stored->size) ||
        (!shape && relations->list.count))
        return false;
    VECTOR_EACH (relation, &relations->list) {
        const struct finding *finding = search(relations, relation, shape);

        if (!finding->first.type && !finding->is_uncertain)
            return false;
        is_open |= finding->is_uncertain;
    }
    *is_uncertain = is_open;
    if (is_open)
        return false;
    VECTOR_EACH (relation, &relations->list) {
        SCOPED(map_free) struct map entered = {0};

        list_matches(relations, relation, shape, &entered, &matches);
    }
    selected->matches = ARENA_COPY_VECTOR(relations->inputs->search_arena, &matches);
    selected->match_count = matches.count;
    return true;
}

bool relations_admit_variable(struct relations *relations, const struct type *type, uint64_t size)
{
    const struct shape *shape = shape_behind(relations, (struct step){.type = type});

    VECTOR_EACH (relation, &relations->list)
        if (!(relation->kind != RELATION_DERIVED_FROM &&
              leads_to_target(relations, relation, type)) &&
            !(shape && search(relations, relation, shape)->first.type))
            return false;
    return has_size(relations->query, size);
}

static struct error *explain_none_left(struct relations *relations)
{
    static const char *const verbs[] = {"contains", "points to", "is derived from"};
    const struct query *query = relations->query;
    SCOPED(text_free) struct text conditions = {0};
    SCOPED(text_free) struct text suggestions = {0};

    VECTOR_EACH (relation, &relations->list) {
        text_printf(&conditions, "%s %s '%s'", conditions.length ? " and" : "",
                    verbs[relation->kind], relation->pattern.typed);
        if (!relation->was_met && !relation->records.count && !suggestions.length)
            text_add_suggestions(&suggestions, relations->inputs, &relation->pattern);
    }
    if (query->size.is_given)
        text_printf(&conditions, "%s has a size of %" PRIu64, conditions.length ? " and" : "",
                    query->size.min);
    if (query->size.is_given && query->size.max != query->size.min)
        text_printf(&conditions, " to %" PRIu64, query->size.max);
    return error_new(ERROR_NOTHING, "no %stype in %s%s%s",
                     query_takes_all(query) ? "" : "selected ", describe_inputs(relations->inputs),
                     conditions.data, text_string(&suggestions));
}

static struct error *explain_uncertain(size_t count, const char *first)
{
    AUTO(free) char *others = xasprintf(" and %zu more type%s", count - 1, plural(count - 1));

    return error_with_cure(error_new(ERROR_NOTHING,
                                     "'%s'%s may match too, through a base or member that is only "
                                     "declared",
                                     first, count > 1 ? others : ""),
                           "pass the file that defines it with --types-from");
}

void relations_filter(struct relations *relations, selection *chosen)
{
    struct inputs *inputs = relations->inputs;
    bool needs_objects = relations->list.count && inputs->snapshot_paths.count;
    const char *first_uncertain = NULL;
    size_t uncertain = 0;
    size_t kept = 0;

    VECTOR_EACH (selected, chosen) {
        bool is_uncertain = false;

        if (admits(relations, *selected, &is_uncertain))
            chosen->items[kept++] = *selected;
        else if (is_uncertain && uncertain++ == 0)
            first_uncertain = (*selected)->name;
    }
    if (needs_objects)
        problems_add(inputs->problems,
                     error_new(ERROR_INPUT,
                               "%s: --contains, --points-to and --derived-from need the objects, "
                               "not a snapshot",
                               inputs->snapshot_paths.items[0]));
    else if (chosen->count && !kept)
        problems_add_unanswered(inputs->problems, "", explain_none_left(relations));
    if (uncertain)
        problems_add_note(inputs->problems, explain_uncertain(uncertain, first_uncertain));
    chosen->count = kept;
}
