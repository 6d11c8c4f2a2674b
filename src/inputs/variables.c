#include "inputs/variables.h"

#include "abi/symbol_names.h"
#include "base/hash.h"
#include "inputs/lookup.h"
#include "inputs/relations.h"
#include "inputs/storage.h"
#include "inputs/system_code.h"
#include "layout/deep_padding.h"
#include "layout/extent.h"
#include "model/type_text.h"

struct lister {
    struct inputs *inputs;
    const struct query *query;
    struct report_options wanted;
    struct variables_report *report;
    struct relations *relations;
    VECTOR(struct pattern) patterns; // one for each -t
    struct map used_patterns;
    struct map savings_by_shape;
    struct map shared_symbols;
};

static bool pattern_names(const struct lister *lister, const struct pattern *pattern,
                          const char *name)
{
    return pattern_match(pattern, &(struct name_context){.store = &lister->inputs->store}, name) ||
           (is_glob(pattern->typed) && glob_matches_name(pattern->typed, name));
}

static bool is_asked_for(struct lister *lister, const char *name)
{
    bool is_match = false;

    VECTOR_EACH (pattern, &lister->patterns)
        if (pattern_names(lister, pattern, name)) {
            map_add(&lister->used_patterns, (uintptr_t)pattern);
            is_match = true;
        }
    VECTOR_EACH (text, &lister->query->substrings)
        is_match |= strstr(name, *text) != NULL;
    return is_match;
}

static bool is_selected(struct lister *lister, const struct named_variable *variable, uint64_t size)
{
    const struct query *query = lister->query;
    bool is_match = is_asked_for(lister, variable->name) || query_takes_all(query);
    enum language language = variable->type->toolchain->language;

    for (const struct type *type = variable->type;
         type && !type_is_pointer(type) && type->kind != TYPE_MEMBER_POINTER;
         type = type->kind == TYPE_ENUM ? NULL : type->target)
        is_match |= type->name && is_asked_for(lister, type->name);
    return is_match &&
           query_admits(query, variable->name, variable->path,
                        query->skips_system &&
                            is_system_type(variable->name, variable->path, language)) &&
           relations_admit_variable(lister->relations, variable->type, size);
}

// It is asked of inputs_report, so that it is the saving that every other view shows.
static uint64_t savings_of(struct lister *lister, const struct shape *shape, uint32_t build)
{
    struct inputs *inputs = lister->inputs;
    const uint64_t *known = map_get(&lister->savings_by_shape, (uintptr_t)shape);
    if (known)
        return *known;

    SCOPED(arena_free) struct arena arena = {0};
    struct definition definition = {.record = shape->record, .first_build = build};
    struct selected selected = {
        .name = shape->record->name,
        .shape = shape,
        .definition = arena_copy(&inputs->arena, &definition, sizeof definition),
    };
    const struct report *report = inputs_report(
        inputs, arena_copy(&inputs->arena, &selected, sizeof selected), &lister->wanted, &arena);
    uint64_t savings = report ? report_savings(report) : UNKNOWN;

    map_put(&lister->savings_by_shape, (uintptr_t)shape,
            arena_copy(&inputs->arena, &savings, sizeof savings));
    return savings;
}

// An array of arrays counts its innermost elements.
static uint64_t count_elements(struct shapes *shapes, const struct type *type, uint64_t size)
{
    uint64_t stride = element_stride(shapes, type);
    uint64_t count = 1;

    for (type = type_bare(type); type->kind == TYPE_ARRAY; type = type_bare(type->target))
        if (type->count == UNKNOWN || __builtin_mul_overflow(count, type->count, &count))
            return stride && stride != UNKNOWN && size != UNKNOWN ? size / stride : UNKNOWN;
    return count;
}

static uint64_t times(uint64_t count, uint64_t each)
{
    uint64_t product = 0;

    if (each &&
        (count == UNKNOWN || each == UNKNOWN || __builtin_mul_overflow(count, each, &product)))
        return UNKNOWN;
    return product;
}

static void measure(struct lister *lister, const struct named_variable *variable,
                    struct variable_report *out)
{
    struct shapes *shapes = &lister->inputs->shapes;
    const struct type *element = variable->type;

    while (type_bare(element)->kind == TYPE_ARRAY)
        element = type_bare(element)->target;

    const struct shape *shape = shape_of_type(shapes, type_innermost(element));
    bool is_opaque = !shape && type_innermost(element)->kind == TYPE_RECORD;
    out->count = count_elements(shapes, variable->type, out->size);
    out->padding =
        times(out->count,
              is_opaque ? UNKNOWN : type_deep_padding(&lister->inputs->layouts, element).bytes);
    out->savings = times(out->count, shape       ? savings_of(lister, shape, variable->build)
                                     : is_opaque ? UNKNOWN
                                                 : 0);
}

// With -fdata-sections, each symbol has a section such as .bss.SYMBOL until it is linked.
static struct variable_report describe_place(struct arena *arena, const struct build *build,
                                             struct storage_place place)
{
    const char *symbol = place.symbol ? place.symbol->name : NULL;
    struct variable_report out = {.symbol = symbol,
                                  .section = place.section,
                                  .section_group = place.section,
                                  .input = build->binary->name,
                                  .is_thread_local = symbol && place.symbol->is_thread_local,
                                  .is_alias = place.is_alias,
                                  .size = place.size};
    size_t length = symbol && place.section && ends_with(place.section, symbol)
                        ? strlen(place.section) - strlen(symbol)
                        : 0;

    if (build->binary->is_relocatable && length > 1 && strchr(".$", place.section[length - 1]))
        out.section_group = arena_strndup(arena, place.section, length - 1);
    return out;
}

// Each object that uses an inline variable or a vtable has a copy, of which a linker keeps one.
static bool is_copy(struct lister *lister, const struct build *build, struct storage_place place)
{
    return build->binary->is_relocatable && place.symbol && !place.symbol->is_local &&
           !map_add(&lister->shared_symbols, hash_mix_string(place.size, place.symbol->name));
}

static void add_variable(struct lister *lister, struct storage *storage,
                         const struct named_variable *variable)
{
    struct inputs *inputs = lister->inputs;
    const struct build *build = inputs_build(inputs, variable->build);
    uint64_t size = type_size(&inputs->shapes, variable->type);
    SCOPED(text_free) struct text type = {0};
    SCOPED(text_free) struct text readable = {0};
    struct storage_place place;

    if (!variable->is_defined || !storage_place(storage, variable, size, &place) ||
        is_copy(lister, build, place))
        return;
    place.size = place.size == UNKNOWN ? size : place.size;
    if (!is_selected(lister, variable, place.size))
        return;

    struct variable_report out = describe_place(&inputs->arena, build, place);
    text_add_type(&type, variable->type, TYPE_AS_DECLARED);
    text_add_readable(&readable, &inputs->store, text_string(&type));
    out.name = variable->name;
    out.function = variable->function;
    out.type = store_string(&inputs->store, text_string(&type));
    out.readable_type = store_string(&inputs->store, text_string(&readable));
    out.path = variable->path;
    out.line = variable->line;
    out.is_thread_local = variable->is_thread_local;
    measure(lister, variable, &out);
    VECTOR_PUSH(&lister->report->variables, out);
}

// They have no type or file to be selected by, so they are listed only along with everything.
static void add_undescribed(struct lister *lister, struct storage *storage,
                            const struct build *build)
{
    const struct query *query = lister->query;
    struct arena *arena = &lister->inputs->arena;
    AUTO(free) storage_place_list rest = {0};

    if (query_takes_all(query) && !query_has_relations(query) && !query->sources.count &&
        !query->skips_system)
        storage_list_rest(storage, &rest);
    VECTOR_EACH (place, &rest) {
        struct variable_report out = describe_place(arena, build, *place);
        SCOPED(text_free) struct text name = {0};

        out.name =
            text_add_demangled(&name, out.symbol) ? arena_strdup(arena, name.data) : out.symbol;
        if (!is_copy(lister, build, *place) && query_admits(query, out.name, NULL, false))
            VECTOR_PUSH(&lister->report->undescribed, out);
    }
}

// The catalog has each build's variables together, in the order of the builds.
static void add_builds(struct lister *lister)
{
    const struct catalog *catalog = &lister->inputs->catalog;
    size_t next = 0;

    VECTOR_EACH (build, &lister->inputs->builds) {
        bool is_listed = !(*build)->is_extra && !(*build)->is_broken;
        AUTO(storage_free) struct storage *storage = is_listed ? storage_new(*build) : NULL;

        for (; next < catalog->named_variables.count &&
               catalog->named_variables.items[next].build == (*build)->id;
             next++)
            if (is_listed)
                add_variable(lister, storage, &catalog->named_variables.items[next]);
        if (is_listed)
            add_undescribed(lister, storage, *build);
    }
}

static void explain_misses(struct lister *lister)
{
    struct inputs *inputs = lister->inputs;
    size_t before = inputs->problems->count;
    bool has_readable_build = false;

    VECTOR_EACH (build, &inputs->builds)
        has_readable_build |= !(*build)->is_extra && !(*build)->is_broken;
    if (!has_readable_build)
        return;
    VECTOR_EACH (pattern, &lister->patterns)
        if (!map_has(&lister->used_patterns, (uintptr_t)pattern))
            problems_add(inputs->problems,
                         error_new(ERROR_NOTHING, "no variable in %s has the name or type '%s'",
                                   describe_inputs(inputs), pattern->typed));
    if (lister->report->variables.count || inputs->problems->count > before)
        return;
    if (inputs->catalog.named_variables.count)
        problems_add(inputs->problems, error_new(ERROR_NOTHING, "no variable in %s is selected",
                                                 describe_inputs(inputs)));
    else
        problems_add(inputs->problems,
                     error_with_cure(error_new(ERROR_NOTHING, "no global or static variable in %s",
                                               describe_inputs(inputs)),
                                     "if it was compiled with -flto, pass the linked program"));
}

void inputs_list_variables(struct inputs *inputs, const struct query *query,
                           const struct report_options *wanted, struct variables_report *report)
{
    struct lister lister = {.inputs = inputs,
                            .query = query,
                            .wanted = {.savings = true, .advice = wanted->advice},
                            .report = report};

    VECTOR_EACH (path, &inputs->snapshot_paths)
        problems_add(
            inputs->problems,
            error_new(ERROR_INPUT, "%s: --variables needs the objects, not a snapshot", *path));
    VECTOR_EACH (typed, &query->types)
        VECTOR_PUSH(&lister.patterns, pattern_new(*typed, &inputs->arena));
    inputs_read_everything(inputs);
    lister.relations = relations_new(inputs, query);
    add_builds(&lister);
    explain_misses(&lister);

    relations_free(lister.relations);
    VECTOR_FREE(&lister.patterns);
    map_free(&lister.used_patterns);
    map_free(&lister.savings_by_shape);
    map_free(&lister.shared_symbols);
}
