#include "live/census/assertions.h"

#include "live/census/namesakes.h"

struct pointee_finder {
    struct classes *classes;
    struct unit_ref unit;
};

static const struct shape *find_pointee(const void *context, const char *name)
{
    const struct pointee_finder *finder = context;

    return shape_meant_in(finder->classes, name, finder->unit);
}

// `finder` may be NULL where no pointer is yet to be given its type.
static struct viewer viewer_of(struct census *census, const struct pointee_finder *finder,
                               struct arena *arena)
{
    return (struct viewer){&census->target.memory, inputs_shapes(census->target.inputs),
                           finder ? find_pointee : NULL, finder, arena};
}

struct value census_value_of(struct census *census, struct instance instance, struct arena *arena)
{
    struct layouts *layouts = inputs_layouts(census->target.inputs);
    struct pointee_finder finder = {&census->classes, instance.class->unit};
    struct viewer viewer = viewer_of(census, &finder, arena);

    return value_of_object(&viewer, layout_of_part(layouts, instance.class->shape, arena),
                           instance.address, layouts);
}

static struct error *add_assertion(struct census *census, const char *text, const char *reason,
                                   size_t selected)
{
    const struct selected *type = census->selected.items[selected];
    struct pointee_finder finder = {&census->classes, unit_of_definition(type->definition)};
    struct viewer viewer = viewer_of(census, &finder, &census->arena);
    struct assertion assertion = {
        .text = text, .reason = reason, .type = type->name, .selected = selected};

    PASS(expression_parse(text, &census->arena, &assertion.expression));
    PASS(expression_bind(&assertion.expression,
                         &(struct binding){&viewer, inputs_store(census->target.inputs),
                                           type->shape, &census->arena}));
    VECTOR_PUSH(&census->assertions, assertion);
    return NULL;
}

// To the selected types from `first` on. Of several namesakes, it is about those that have its
// members.
static struct error *add_to_each(struct census *census, const char *text, const char *reason,
                                 size_t first)
{
    SCOPED(map_free) struct map bound_names = {0};
    SCOPED_VECTOR(size_t) refused = {0};

    for (size_t i = first; i < census->selected.count; i++)
        if (succeeded(add_assertion(census, text, reason, i)))
            map_add(&bound_names, (uintptr_t)census->selected.items[i]->name);
        else
            VECTOR_PUSH(&refused, i);
    VECTOR_EACH (index, &refused)
        if (!map_has(&bound_names, (uintptr_t)census->selected.items[*index]->name))
            return add_assertion(census, text, reason, *index); // for its error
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
    size_t first = census->selected.count;
    VECTOR_EACH (type, &chosen)
        if (is_queried(census, *type))
            VECTOR_PUSH(&census->selected, *type);
    VECTOR_EACH (text, &rule->assertions)
        TRY(add_to_each(census, text->text, rule->reason, first), "%s:%u",
            census->request.rules->path, text->line);
    return NULL;
}

struct error *assertions_check_syntax(const struct census_request *request)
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

struct error *assertions_bind(struct census *census)
{
    VECTOR_EACH (text, census->request.assertions)
        TRY(add_to_each(census, *text, NULL, 0), "--assert '%s'", *text);
    VECTOR_EACH (rule, &census->request.rules->for_census)
        PASS(add_rule(census, rule));
    return NULL;
}

static void judge(struct census *census, struct instance instance, struct selected_base base)
{
    struct viewer viewer = viewer_of(census, NULL, &census->arena);

    VECTOR_EACH (assertion, &census->assertions) {
        SCOPED(text_free) struct text fault = {0};

        if (assertion->selected != base.selected)
            continue;
        assertion->checked++;
        if (base.offset == UNKNOWN)
            text_printf(&fault, "where '%s' lies in it is unknown", assertion->type);
        else if (expression_holds(assertion->expression, &viewer, instance.address + base.offset,
                                  &fault))
            continue;
        assertion->broken++;
        VECTOR_PUSH(&census->violations,
                    (struct violation){assertion,
                                       fault.data ? arena_strdup(&census->arena, fault.data) : NULL,
                                       instance});
    }
}

// Whether some objects of a class that has a vfptr were seen and not listed, or not seen.
static bool has_unlisted(const struct class *class)
{
    const struct tally *tally = &class->tally;

    return tally->candidates || tally->stack_candidates || tally->is_incomplete ||
           (class->folded_into && class->folded_into->tally.instances);
}

static bool may_have_missed(const struct census *census, size_t selected)
{
    const struct shape *shape = census->selected.items[selected]->shape;
    bool has_vfptr = shape->is_dynamic;

    VECTOR_EACH (class, &census->classes.all)
        VECTOR_EACH (base, &(*class)->selected_bases)
            if (base->selected == selected) {
                if (has_unlisted(*class))
                    return true;
                has_vfptr |= (*class)->is_polymorphic && (*class)->name == shape->record->name;
            }
    return !has_vfptr;
}

void assertions_judge(struct census *census)
{
    census->violations.count = 0;
    VECTOR_EACH (assertion, &census->assertions) {
        assertion->checked = assertion->broken = 0;
        assertion->is_partial = may_have_missed(census, assertion->selected);
    }
    VECTOR_EACH (instance, &census->instances)
        VECTOR_EACH (base, &instance->class->selected_bases)
            judge(census, *instance, *base);
}
