#include "live/census/census.h"

#include "live/census/assertions.h"
#include "live/census/user_roots.h"

enum {
    // A process can be caught halfway through malloc, or load a library while its types are read.
    MAX_ATTEMPTS = 4,
};

const char *bound_name(enum bound bound)
{
    return bound == BOUND_EXACT ? "exact" : bound == BOUND_LOWER ? "lower" : "upper";
}

struct error *census_open(struct census *census, const struct census_request *request,
                          bool *is_ready)
{
    *census = (struct census){.request = *request};
    *is_ready = false;
    census->request.options.read.wants_values = true;
    PASS(assertions_check_syntax(request));
    VECTOR_EACH (text, request->roots)
        TRY(user_root_check_syntax(*text), "--root '%s'", *text);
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

    classes_init(&census->classes, &census->target.code, &census->selected);
    PASS(assertions_bind(census));
    classes_find_marks(&census->classes, census->target.biases.items);
    ARRAY_EACH (type, census->selected.items, census->selected.count)
        class_plan(&census->classes, class_of_shape(&census->classes, (*type)->shape,
                                                    unit_of_definition((*type)->definition)));
    VECTOR_EACH (text, request->roots) {
        struct user_root root;

        TRY(user_root_read(*text, &census->classes, &root), "--root '%s'", *text);
        if (!root.type.class)
            return NULL;
        VECTOR_PUSH(&census->roots, root);
    }
    *is_ready = true;
    return NULL;
}

void census_close(struct census *census)
{
    classes_free(&census->classes);
    census_target_close(&census->target);
    VECTOR_FREE(&census->selected);
    VECTOR_FREE(&census->assertions);
    VECTOR_FREE(&census->roots);
    VECTOR_FREE(&census->result.usage.unattributed);
    VECTOR_FREE(&census->rows);
    VECTOR_FREE(&census->unconfirmed);
    VECTOR_FREE(&census->instances);
    VECTOR_FREE(&census->violations);
    arena_free(&census->arena);
}

static bool is_or_derives_from_queried(const struct census *census, const struct class *class,
                                       bool only_itself)
{
    VECTOR_EACH (base, &class->selected_bases)
        if (base->selected < census->queried &&
            (!only_itself ||
             census->selected.items[base->selected]->shape->record->name == class->name))
            return true;
    return false;
}

static uint64_t times(uint64_t each, uint64_t count)
{
    return each == UNKNOWN ? UNKNOWN : each * count;
}

static enum bound bound_of(const struct census *census, const struct class *class)
{
    if (!class->is_polymorphic)
        return BOUND_LOWER;
    if (class->tally.is_upper_bound || census->result.heap_state >= HEAP_TOO_NEW)
        return BOUND_UPPER;
    return class->tally.is_incomplete ? BOUND_LOWER : BOUND_EXACT;
}

static struct census_row make_row(struct census *census, const struct class *class)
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
        .class = class,
        .size = class->size,
        .instances = tally->instances,
        .candidates = tally->candidates,
        .stack_candidates = tally->stack_candidates,
        .bytes = times(class->size, tally->instances),
        .padding_bytes = times(report ? report->padding.bytes : UNKNOWN, tally->instances),
        .savings = times(report ? report_savings(report) : UNKNOWN, tally->instances),
        .bound = bound_of(census, class),
    };
}

static void place_namesakes(struct census *census)
{
    SCOPED(map_free) struct map first_by_name = {0};

    VECTOR_EACH (row, &census->rows) {
        struct census_row *pair[] = {map_get(&first_by_name, (uintptr_t)row->name), row};

        map_put(&first_by_name, (uintptr_t)row->name, row);
        ARRAY_EACH (each, pair, pair[0] ? ARRAY_LENGTH(pair) : 0) {
            const struct shape *shape = (*each)->class->shape;

            if (shape && shape->record->file)
                (*each)->source =
                    arena_printf(&census->arena, "%s:%u", shape->record->file, shape->record->line);
        }
    }
}

static void list_rows(struct census *census)
{
    const struct query *query = census->request.query;

    census->rows.count = census->unconfirmed.count = 0;
    VECTOR_EACH (each, &census->classes.all) {
        const struct class *class = *each;
        bool is_listed = class->tally.instances || is_or_derives_from_queried(census, class, true);

        if (class->counted_as || class->alternatives.count ||
            (!is_listed && !class->tally.candidates && !class->tally.stack_candidates) ||
            (class->shape && class->shape->record->naming == NAMED_BY_NOTHING) ||
            !(query_takes_all(query) || is_or_derives_from_queried(census, class, false)) ||
            !query_admits(query, class->name, class->shape ? class->shape->record->path : NULL,
                          class->is_system))
            continue;

        struct census_row row = make_row(census, class);
        VECTOR_PUSH(is_listed ? &census->rows : &census->unconfirmed, row);
    }
    place_namesakes(census);
}

static struct error *count(struct census *census)
{
    struct census_target *target = &census->target;
    bool wants_instances = census->request.wants_instances || census->assertions.count;

    census->instances.count = census->violations.count = 0;
    VECTOR_FREE(&census->result.usage.unattributed);
    return count_objects(&target->memory, &census->classes,
                         &(struct count_options){
                             .biases = target->biases.items,
                             .threads = census->request.options.read.threads,
                             .allocator = &target->allocator,
                             .user_roots = &census->roots,
                             .instances = wants_instances ? &census->instances : NULL,
                         },
                         &census->result);
}

static void keep_wanted_instances(struct census *census)
{
    size_t kept = 0;

    VECTOR_EACH (instance, &census->instances)
        if (census->request.wants_instances &&
            is_or_derives_from_queried(census, instance->class, false))
            census->instances.items[kept++] = *instance;
    census->instances.count = kept;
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
            PASS(census_target_refresh(&census->target, &census->request.source,
                                       census->instances.count > 0, &is_stale));
        if (is_stale && attempt == MAX_ATTEMPTS)
            return error_new(ERROR_INPUT, "%s keeps loading and unloading libraries",
                             census->target.name);
        if (is_stale) {
            PASS(reopen(census));
            continue;
        }
        PASS(count(census));
        if (!process || census->result.heap_state != HEAP_PARTLY_WALKED || attempt == MAX_ATTEMPTS)
            break;
    }
    list_rows(census);
    assertions_judge(census);
    keep_wanted_instances(census);
    return NULL;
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

void census_sort_candidates(census_rows *rows)
{
    VECTOR_EACH (row, rows)
        row->rank = row->candidates + row->stack_candidates;
    VECTOR_SORT(rows, compare_rows);
}
