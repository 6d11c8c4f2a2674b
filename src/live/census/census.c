#include "live/census/census.h"

#include <inttypes.h>

enum {
    // A process can be caught halfway through malloc, or load a library while its types are read.
    MAX_ATTEMPTS = 4,
};

const char *bound_name(enum bound bound)
{
    return bound == BOUND_EXACT ? "exact" : bound == BOUND_LOWER ? "lower" : "upper";
}

static struct viewer viewer_of(struct census *census)
{
    return (struct viewer){&census->target.memory, inputs_shapes(census->target.inputs),
                           &census->arena};
}

static struct error *add_assertion(struct census *census, const char *text, const char *reason,
                                   size_t selected)
{
    const struct selected *type = census->selected.items[selected];
    struct viewer viewer = viewer_of(census);
    struct assertion assertion = {
        .text = text, .reason = reason, .type = type->name, .selected = selected};

    PASS(expression_parse(text, &census->arena, &assertion.expression));
    PASS(expression_bind(&assertion.expression,
                         &(struct binding){&viewer, inputs_store(census->target.inputs),
                                           type->shape, &census->arena}));
    VECTOR_PUSH(&census->assertions, assertion);
    return NULL;
}

static bool is_queried(const struct census *census, const struct selected *type)
{
    ARRAY_EACH (queried, census->selected.items, census->queried)
        if ((*queried)->name == type->name)
            return true;
    return query_takes_all(census->request.query);
}

// Where the command line names types, only the rules about those apply.
static struct error *add_rule(struct census *census, const struct rule *rule)
{
    struct inputs *inputs = census->target.inputs;
    SCOPED(query_free) struct query query = {0};
    AUTO(free) selection chosen = {0};
    problem_list *problems = census->request.options.problems;
    size_t known = problems->count;

    VECTOR_EACH (type, &rule->types)
        VECTOR_PUSH(&query.types, type->text);
    inputs_select(inputs, &query, &chosen);
    for (size_t i = known; i < problems->count; i++) {
        struct problem *problem = &problems->items[i];

        problem->error =
            error_within(problem->error, "%s:%u", census->request.rules->path, rule->line);
        problem->is_note |= !query_takes_all(census->request.query);
    }
    VECTOR_EACH (type, &chosen) {
        if (!is_queried(census, *type))
            continue;
        VECTOR_PUSH(&census->selected, *type);
        VECTOR_EACH (text, &rule->assertions)
            TRY(add_assertion(census, text->text, rule->reason, census->selected.count - 1),
                "%s:%u", census->request.rules->path, text->line);
    }
    return NULL;
}

static struct error *check_syntax(const struct census_request *request)
{
    SCOPED(arena_free) struct arena arena = {0};
    struct expression *parsed;

    VECTOR_EACH (text, request->assertions)
        TRY(expression_parse(*text, &arena, &parsed), "--assert '%s'", *text);
    VECTOR_EACH (rule, &request->rules->for_census)
        VECTOR_EACH (text, &rule->assertions)
            TRY(expression_parse(text->text, &arena, &parsed), "%s:%u", request->rules->path,
                text->line);
    return NULL;
}

struct error *census_open(struct census *census, const struct census_request *request,
                          bool *is_ready)
{
    *census = (struct census){.request = *request};
    *is_ready = false;
    census->request.options.read.wants_values = true;
    PASS(check_syntax(request));
    PASS(census_target_open(&census->target, &request->source, &census->request.options));

    struct inputs *inputs = census->target.inputs;
    if (inputs_builds(inputs)->items[0]->is_broken &&
        inputs_catalog(inputs)->definitions.count == 0)
        return NULL;
    if (!query_takes_all(request->query))
        inputs_select(inputs, request->query, &census->selected);
    census->queried = census->selected.count;
    if (!query_takes_all(request->query) && census->queried == 0)
        return NULL;

    VECTOR_EACH (text, request->assertions)
        for (size_t i = 0; i < census->queried; i++)
            TRY(add_assertion(census, *text, NULL, i), "--assert '%s'", *text);
    VECTOR_EACH (rule, &request->rules->for_census)
        PASS(add_rule(census, rule));
    classes_init(&census->classes, inputs, &census->selected, census->target.biases.items);
    ARRAY_EACH (type, census->selected.items, census->queried)
        class_plan(&census->classes, class_of_shape(&census->classes, (*type)->shape,
                                                    (*type)->definition->first_build));
    *is_ready = true;
    return NULL;
}

void census_close(struct census *census)
{
    classes_free(&census->classes);
    census_target_close(&census->target);
    VECTOR_FREE(&census->selected);
    VECTOR_FREE(&census->assertions);
    VECTOR_FREE(&census->rows);
    VECTOR_FREE(&census->unconfirmed);
    VECTOR_FREE(&census->instances);
    VECTOR_FREE(&census->violations);
    arena_free(&census->arena);
}

static bool has_queried_view(const struct census *census, const struct class *class,
                             bool only_itself)
{
    VECTOR_EACH (view, &class->views)
        if (view->selected < census->queried &&
            (!only_itself ||
             census->selected.items[view->selected]->shape->record->name == class->name))
            return true;
    return false;
}

static uint64_t times(uint64_t each, uint64_t count)
{
    return each == UNKNOWN ? UNKNOWN : each * count;
}

static struct census_row describe_class(struct census *census, const struct class *class)
{
    struct inputs *inputs = census->target.inputs;
    SCOPED(arena_free) struct arena arena = {0};
    const struct tally *tally = &class->tally;
    const struct report *report = NULL;

    if (class->shape)
        report =
            inputs_report(inputs,
                          &(struct selected){.name = class->name,
                                             .shape = class->shape,
                                             .definition = catalog_find_record(
                                                 inputs_catalog(inputs), class->shape->record)},
                          &(struct report_options){.savings = true}, &arena);
    return (struct census_row){
        .name = class->name,
        .size = class->size,
        .instances = tally->instances,
        .candidates = tally->candidates,
        .stack_candidates = tally->stack_candidates,
        .bytes = times(class->size, tally->instances),
        .padding_bytes = times(report ? report->padding.bytes : UNKNOWN, tally->instances),
        .savings = times(report ? report_savings(report) : UNKNOWN, tally->instances),
        .bound = !class->is_polymorphic                                        ? BOUND_LOWER
                 : tally->is_upper_bound || census->heap_state == HEAP_FOREIGN ? BOUND_UPPER
                                                                               : BOUND_EXACT,
    };
}

static void list_rows(struct census *census)
{
    const struct query *query = census->request.query;

    census->rows.count = census->unconfirmed.count = 0;
    VECTOR_EACH (each, &census->classes.all) {
        const struct class *class = *each;
        bool is_listed = class->tally.instances || has_queried_view(census, class, true);

        if ((!is_listed && !class->tally.candidates && !class->tally.stack_candidates) ||
            (class->shape && class->shape->record->naming == NAMED_BY_NOTHING) ||
            !(query_takes_all(query) || has_queried_view(census, class, false)) ||
            !query_admits(query, class->name, class->shape ? class->shape->record->path : NULL,
                          class->is_system))
            continue;

        struct census_row row = describe_class(census, class);
        VECTOR_PUSH(is_listed ? &census->rows : &census->unconfirmed, row);
    }
}

static void judge(struct census *census, struct instance instance, struct view view)
{
    struct viewer viewer = viewer_of(census);

    VECTOR_EACH (assertion, &census->assertions) {
        SCOPED(text_free) struct text fault = {0};

        if (assertion->selected != view.selected)
            continue;
        assertion->checked++;
        if (view.offset == UNKNOWN)
            text_printf(&fault, "where '%s' lies in it is unknown", assertion->type);
        else if (expression_holds(assertion->expression, &viewer, instance.address + view.offset,
                                  &fault))
            continue;
        assertion->broken++;
        VECTOR_PUSH(&census->violations,
                    (struct violation){assertion,
                                       fault.data ? arena_strdup(&census->arena, fault.data) : NULL,
                                       instance});
    }
}

static void judge_instances(struct census *census)
{
    size_t kept = 0;

    census->violations.count = 0;
    VECTOR_EACH (assertion, &census->assertions)
        assertion->checked = assertion->broken = 0;
    VECTOR_EACH (instance, &census->instances) {
        VECTOR_EACH (view, &instance->class->views)
            judge(census, *instance, *view);
        if (census->request.wants_instances && has_queried_view(census, instance->class, false))
            census->instances.items[kept++] = *instance;
    }
    census->instances.count = kept;
}

static void count(struct census *census)
{
    const struct census_target *target = &census->target;

    census->instances.count = 0;
    census->heap_state =
        count_objects(&target->memory, &census->classes,
                      &(struct count_options){
                          .biases = target->biases.items,
                          .threads = census->request.options.read.threads,
                          .has_shared_glibc = target->has_shared_glibc,
                          .replaces_malloc = target->replaces_malloc,
                          .replaces_new = target->replaces_new,
                          .instances = census->request.wants_instances || census->assertions.count
                                           ? &census->instances
                                           : NULL,
                      });
}

static struct error *reopen(struct census *census)
{
    struct census_request request = census->request;
    bool is_ready;

    census_close(census);
    PASS(census_open(census, &request, &is_ready));
    return is_ready ? NULL
                    : error_new(ERROR_NOTHING, "%s now runs another program", census->target.name);
}

struct error *census_take(struct census *census)
{
    pid_t process = census->request.source.process;

    for (int attempt = 1;; attempt++) {
        bool is_stale = false;

        if (process)
            PASS(census_target_refresh(&census->target, process, &is_stale));
        if (is_stale && attempt == MAX_ATTEMPTS)
            return error_new(ERROR_INPUT, "%s keeps loading and unloading libraries",
                             census->target.name);
        if (is_stale) {
            PASS(reopen(census));
            continue;
        }
        count(census);
        if (!process || census->heap_state != HEAP_PARTLY_WALKED || attempt == MAX_ATTEMPTS)
            break;
    }
    list_rows(census);
    judge_instances(census);
    return NULL;
}

static void add_note(struct census *census, const char *what, const char *cure)
{
    problems_add_note(
        census->request.options.problems,
        error_with_cure(error_new(ERROR_NOTHING, "%s: %s", census->target.name, what), "%s", cure));
}

void census_explain(struct census *census)
{
    const char *sizeless = NULL;
    bool has_upper_bound = false;

    VECTOR_EACH (row, &census->rows) {
        has_upper_bound |= row->bound == BOUND_UPPER;
        if (row->size == UNKNOWN && !is_system_type(row->name, NULL, LANGUAGE_CXX))
            sizeless = row->name;
    }
    if (census->heap_state == HEAP_PARTLY_WALKED)
        add_note(census, "part of the heap cannot be walked, so counts there are upper bounds",
                 "the heap may be corrupt, or the program calls sbrk itself");
    else if (has_upper_bound || census->heap_state == HEAP_FOREIGN)
        add_note(census,
                 "its allocator is not glibc's malloc, so freed objects may be counted: the counts "
                 "are upper bounds",
                 "run it with glibc's malloc for exact counts");
    if (sizeless)
        add_note(census,
                 arena_printf(&census->arena,
                              "'%s' has a vtable, but no one definition in the debug info, so its "
                              "size is unknown",
                              sizeless),
                 "build its library with -g, or pass --debug-dir; classes of one name in two units "
                 "cannot be told apart");
    if (census->target.memory.omitted)
        add_note(census,
                 arena_printf(&census->arena,
                              "%" PRIu64 " GiB in mappings of over 1 TiB were not read",
                              census->target.memory.omitted >> 30),
                 "objects there are missed; a core file would hold them");
    inputs_explain_unknowns(census->target.inputs);
}

static int compare_rows(const void *a, const void *b)
{
    const struct census_row *first = a;
    const struct census_row *second = b;

    return first->rank != second->rank ? COMPARE(second->rank, first->rank)
                                       : strcmp(first->name, second->name);
}

void census_sort(census_rows *rows, enum sort_key key)
{
    VECTOR_EACH (row, rows) {
        uint64_t measure = key == SORT_INSTANCES ? row->instances
                           : key == SORT_BYTES   ? row->bytes
                           : key == SORT_SIZE    ? row->size
                           : key == SORT_PADDING ? row->padding_bytes
                           : key == SORT_SAVINGS ? row->savings
                                                 : 0;

        row->rank = measure + 1; // so that UNKNOWN comes last
    }
    VECTOR_SORT(rows, compare_rows);
}

struct value census_value_of(struct census *census, struct instance instance, struct arena *arena)
{
    struct layouts *layouts = inputs_layouts(census->target.inputs);
    struct viewer viewer = viewer_of(census);
    const struct layout *layout = layout_of_part(layouts, instance.class->shape, arena);

    viewer.arena = arena;
    return value_of_object(&viewer, layout, instance.address, layouts);
}
