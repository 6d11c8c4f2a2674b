#include "inputs/named_values.h"

#include "base/cursor.h"
#include "base/hash.h"
#include "inputs/lookup.h"
#include "inputs/system_code.h"
#include "layout/extent.h"
#include "model/type_text.h"

void named_values_free(struct named_values *values)
{
    if (values->handle) {
        values->handle->builds = (build_list){0}; // they were borrowed
        inputs_free(values->handle);
    }
    problems_free(&values->problems);
    keywords_free(&values->read);
    name_index_free(&values->enum_names);
    name_index_free(&values->variable_names);
    map_free(&values->reported);
}

static void open_handle(struct named_values *values)
{
    struct inputs_options options = values->inputs->options;

    options.problems = &values->problems;
    options.read.wants_values = options.read.wants_named_values = true;
    values->handle = inputs_new(&options);
    values->handle->builds = values->inputs->builds;
}

// The first reading has reported all but the damage in an enum or a variable itself.
static void pass_on_new_damage(struct named_values *values)
{
    SCOPED(map_free) struct map known = {0};

    VECTOR_EACH (problem, values->inputs->problems)
        map_add(&known, hash_string(problem->error->message));
    VECTOR_EACH (problem, &values->problems)
        if (problem->error->kind == ERROR_DAMAGED &&
            map_add(&known, hash_string(problem->error->message)))
            problems_add(values->inputs->problems, TAKE(problem->error));
    problems_free(&values->problems);
}

void named_values_read(struct named_values *values, const struct pattern *patterns, size_t count)
{
    SCOPED(keywords_free) struct keywords wanted = {0};
    size_t known = values->read.list.count;
    bool needs_all = false;

    ARRAY_EACH (pattern, patterns, count)
        needs_all |=
            is_surely_glob(pattern->typed) || !pattern_add_keywords(pattern, &values->read);
    for (size_t i = known; !needs_all && i < values->read.list.count; i++)
        keywords_add(&wanted, values->read.list.items[i]);
    if (!needs_all && !wanted.list.count)
        return;
    if (!values->handle)
        open_handle(values);
    // Reading everything takes no typedefs, so the names are read first.
    if (needs_all && known < values->read.list.count)
        inputs_read(values->handle, &(struct read_request){.wanted = &values->read});
    inputs_read(values->handle, &(struct read_request){.wanted = &wanted});
    pass_on_new_damage(values);

    const struct catalog *catalog = &values->handle->catalog;
    for (size_t i = values->enum_names.names.count; i < catalog->enums.count; i++)
        name_index_add(&values->enum_names, catalog->enums.items[i].type->name);
    for (size_t i = values->variable_names.names.count; i < catalog->named_variables.count; i++)
        name_index_add(&values->variable_names, catalog->named_variables.items[i].name);
}

static const char *after_word(const char *text, const char *word)
{
    const char *rest = after_prefix(text + strspn(text, " \t"), word);

    return rest && strspn(rest, " \t") ? rest + strspn(rest, " \t") : NULL;
}

bool asks_for_enum(const char *typed)
{
    return after_word(typed, "enum") != NULL;
}

static const char *without_enum_keyword(const char *typed)
{
    const char *name = asks_for_enum(typed) ? after_word(typed, "enum") : typed;
    const char *scoped = after_word(name, "class");

    scoped = scoped ? scoped : after_word(name, "struct");
    return asks_for_enum(typed) && scoped ? scoped : name;
}

static void find_by_name(struct named_values *values, struct name_index *index,
                         const struct pattern *pattern, position_list *found)
{
    struct name_context context = {.store = &values->handle->store};
    size_t kept = 0;

    pattern_find_candidates(pattern, &context, index, found);
    VECTOR_EACH (position, found)
        if (pattern_match(pattern, &context, index->names.items[*position]))
            found->items[kept++] = *position;
    found->count = kept;
}

// As for records: the inputs come before --types-from, and a typedef inside a class comes last.
static unsigned rank_of(const struct alias *found)
{
    return !found->is_extra * 2U + !found->type->is_member_typedef;
}

static void find_enums(struct named_values *values, const struct pattern *pattern,
                       position_list *found)
{
    const struct alias *enums = values->handle->catalog.enums.items;
    const char *glob = without_enum_keyword(pattern->typed);
    unsigned best = 0;
    size_t kept = 0;

    if (after_word(pattern->typed, "struct") || after_word(pattern->typed, "union") ||
        after_word(pattern->typed, "class"))
        return;
    find_by_name(values, &values->enum_names, pattern, found);
    if (!found->count && is_glob(glob))
        for (uint32_t i = 0; i < values->enum_names.names.count; i++)
            if (!enums[i].is_extra && enums[i].type->naming != NAMED_BY_NOTHING &&
                glob_matches_name(glob, enums[i].type->name))
                VECTOR_PUSH(found, i);
    VECTOR_EACH (position, found)
        best = MAX(best, rank_of(&enums[*position]));
    VECTOR_EACH (position, found)
        if (rank_of(&enums[*position]) == best)
            found->items[kept++] = *position;
    found->count = kept;
}

// Debug info may write a value in fewer bytes than the enum has, or with a sign that it has not.
static uint64_t value_in(const struct enum_report *report, uint64_t bits)
{
    if (report->size == 0 || report->size >= sizeof bits)
        return bits;
    return report->is_signed ? (uint64_t)sign_extend(bits, (unsigned)report->size)
                             : bits & ((UINT64_C(1) << 8 * report->size) - 1);
}

// Where the debug info has no underlying type, the values alone show the sign.
static bool has_sign(const struct type *type)
{
    const struct type *underlying = type->target ? type_bare(type->target) : NULL;

    if (underlying && underlying->kind == TYPE_SCALAR)
        return underlying->scalar == SCALAR_SIGNED;
    ARRAY_EACH (enumerator, type->enumerators, type->enumerator_count)
        if ((int64_t)enumerator->value < 0)
            return type->scalar == SCALAR_SIGNED;
    return false;
}

static struct enum_report describe_enum(struct named_values *values, const struct alias *found)
{
    struct arena *arena = values->inputs->search_arena;
    const struct type *type = type_bare(found->type);
    struct enumerator *enumerators = ARENA_ARRAY(arena, struct enumerator, type->enumerator_count);
    SCOPED(text_free) struct text underlying = {0};
    bool is_unnamed = type->naming != NAMED_BY_TAG && type->naming != NAMED_BY_TYPEDEF;
    struct enum_report report = {
        .name = arena_strdup(arena, is_unnamed ? found->type->name : type->name),
        .size = type_size(&values->handle->shapes, type),
        .enumerators = enumerators,
        .enumerator_count = type->enumerator_count,
        .is_signed = has_sign(type),
    };

    if (type->target && type->target->kind != TYPE_VOID) {
        text_add_type(&underlying, type->target, TYPE_WITHOUT_TYPEDEFS);
        report.underlying_type = arena_strdup(arena, underlying.data);
    }
    for (uint32_t i = 0; i < type->enumerator_count; i++)
        enumerators[i] = (struct enumerator){arena_strdup(arena, type->enumerators[i].name),
                                             value_in(&report, type->enumerators[i].value)};
    return report;
}

// Equal for the copies of an enum that different compilers and languages have described.
static uint64_t signature_of(const struct enum_report *report)
{
    uint64_t hash = hash_mix(hash_string(report->name), report->size);

    ARRAY_EACH (enumerator, report->enumerators, report->enumerator_count)
        hash = hash_mix(hash_mix_string(hash, enumerator->name), enumerator->value);
    return hash;
}

static int compare_enums(const void *a, const void *b)
{
    const struct enum_report *first = a;
    const struct enum_report *second = b;
    int by_name = strcmp(first->name, second->name);

    return by_name ? by_name : COMPARE(signature_of(first), signature_of(second));
}

bool named_values_find_enums(struct named_values *values, const struct query *query,
                             const struct pattern *pattern, enum_report_list *enums)
{
    const struct query by_name = {.excludes = query->excludes, .skips_system = query->skips_system};
    AUTO(free) position_list found = {0};
    SCOPED(map_free) struct map defined = {0};
    size_t first = enums ? enums->count : 0;
    bool is_found = false;

    if (values->handle)
        find_enums(values, pattern, &found);
    VECTOR_EACH (position, &found) {
        const struct type *type = type_bare(values->handle->catalog.enums.items[*position].type);

        if (type->enumerator_count)
            map_add(&defined, (uintptr_t)type->name);
    }
    VECTOR_EACH (position, &found) {
        const struct alias *each = &values->handle->catalog.enums.items[*position];
        const struct type *type = type_bare(each->type);

        // `enum class E : int;` gives way to its definition.
        if ((!type->enumerator_count && map_has(&defined, (uintptr_t)type->name)) ||
            !query_admits(&by_name, type->name, NULL,
                          is_system_type(type->name, NULL, type->toolchain->language)))
            continue;
        is_found = true;
        if (!enums || !map_add(&values->reported, each->type->identity))
            continue;

        struct enum_report report = describe_enum(values, each);
        if (map_add(&values->reported, signature_of(&report)))
            VECTOR_PUSH(enums, report);
    }
    if (enums && enums->count > first)
        sort_array(enums->items + first, enums->count - first, sizeof *enums->items, compare_enums);
    return is_found;
}

// A definition can know more than a declaration, such as an array's length.
static struct error *explain_variable(struct named_values *values, const struct pattern *pattern)
{
    const struct named_variable *best = NULL;
    AUTO(free) position_list found = {0};
    SCOPED(text_free) struct text type = {0};

    find_by_name(values, &values->variable_names, pattern, &found);
    VECTOR_EACH (position, &found) {
        const struct named_variable *each =
            &values->handle->catalog.named_variables.items[*position];

        if (!best || each->is_defined > best->is_defined)
            best = each;
    }
    if (!best)
        return NULL;
    text_add_type(&type, best->type, TYPE_AS_SOURCE);

    const struct type *inner = type_innermost(best->type);
    struct error *error =
        error_new(ERROR_NOTHING, "no type '%s' in %s: '%s' is a variable, of type '%s'",
                  pattern->typed, describe_inputs(values->inputs), best->name, type.data);
    if (inner->kind != TYPE_RECORD && inner->kind != TYPE_ENUM)
        return error_with_cure(error, "--variables lists the variables and their sizes");
    return error_with_cure(error, "-t '%s' shows that type, and --variables the variable",
                           inner->name);
}

struct error *named_values_explain(struct named_values *values, const struct pattern *pattern)
{
    if (!values->handle)
        return NULL;
    if (!named_values_find_enums(values, &(struct query){0}, pattern, NULL))
        return explain_variable(values, pattern);
    return error_with_cure(error_new(ERROR_NOTHING,
                                     "no type '%s' with a layout in %s: it is an enum",
                                     pattern->typed, describe_inputs(values->inputs)),
                           "-t shows an enum's size and enumerators, with --format text, source or "
                           "json and no filter");
}
