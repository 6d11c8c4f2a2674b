#include "inputs/not_found.h"

#include "inputs/cures.h"
#include "model/type_text.h"

enum {
    MAX_SUGGESTIONS = 5,
    MAX_SUGGESTION_LENGTH = 200,
};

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

static void list_names(const struct inputs *inputs, string_list *names)
{
    VECTOR_EACH (definition, &inputs->catalog.definitions)
        if (definition_is_listed(*definition))
            VECTOR_PUSH(names, (*definition)->record->name);
    VECTOR_EACH (alias, &inputs->catalog.aliases)
        if (!alias->type->is_member_typedef)
            VECTOR_PUSH(names, alias->type->name);
    VECTOR_EACH (report, &inputs->stored)
        VECTOR_PUSH(names, (*report)->name);
}

void text_add_suggestions(struct text *message, const struct inputs *inputs,
                          const struct pattern *pattern)
{
    struct span keyword = name_keyword(name_last_part(span_of(pattern->canonical), NULL).start);
    AUTO(free) char *word = xstrndup(keyword.start, keyword.length);
    SCOPED_VECTOR(struct suggestion) near = {0};
    AUTO(free) string_list names = {0};
    size_t shown = 0;

    list_names(inputs, &names);
    VECTOR_EACH (name, &names) {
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
    const char *meaning = standard_alias_meaning(span_of(pattern->canonical));
    AUTO(free) position_list found = {0};

    look_up_positions(inputs, CATALOG_DECLARED_NAMES, pattern, &found);
    if (meaning && !found.count)
        look_up_positions(inputs, CATALOG_DECLARED_NAMES, &(struct pattern){meaning, meaning},
                          &found);
    if (found.count)
        return inputs->catalog.declared_names.items[found.items[0]];
    look_up_positions(inputs, CATALOG_ALIASES, pattern, &found);
    return found.count ? alias_target(inputs->catalog.aliases.items[found.items[0]].type)->name
                       : NULL;
}

static struct error *explain_typedef(struct inputs *inputs, const struct pattern *pattern)
{
    AUTO(free) position_list found = {0};
    SCOPED(text_free) struct text meaning = {0};

    look_up_positions(inputs, CATALOG_NAMED_TYPEDEFS, pattern, &found);
    VECTOR_EACH (position, &found) {
        const struct type *type = inputs->catalog.named_typedefs.items[*position];

        if (type->is_member_typedef || type_bare(type)->kind == TYPE_ENUM)
            continue;
        text_add_type(&meaning, type, TYPE_WITHOUT_TYPEDEFS);
        return error_new(ERROR_NOTHING, "no type '%s' with a layout in %s: it is a typedef for %s",
                         pattern->typed, describe_inputs(inputs), meaning.data);
    }
    return NULL;
}

struct error *explain_not_found(struct named_values *values, const struct pattern *pattern,
                                bool suggests)
{
    struct inputs *inputs = values->inputs;
    bool is_enum = asks_for_enum(pattern->typed);
    const char *declared = is_enum ? NULL : find_declaration(inputs, pattern);
    SCOPED(text_free) struct text suggestions = {0};

    if (declared)
        return cure_missing_definition(
            error_new(ERROR_NOTHING,
                      "no definition of type '%s' in %s: '%s' is only declared there",
                      pattern->typed, describe_inputs(inputs), declared),
            &inputs->store, declared);
    PASS(explain_typedef(inputs, pattern));
    PASS(named_values_explain(values, pattern));
    if (suggests)
        text_add_suggestions(&suggestions, inputs, pattern);
    return cure_not_found(error_new(ERROR_NOTHING, "no type '%s' in %s%s", pattern->typed,
                                    describe_inputs(inputs), text_string(&suggestions)),
                          inputs);
}

struct error *cure_not_found(struct error *error, struct inputs *inputs)
{
    if (inputs->source_paths.count && inputs->source_paths.count == inputs->builds.count)
        return error_with_cure(
            error, "unused types were kept; if an #if hides it, define the macro with --cflags");
    return cure_missing_type(error, &inputs->store);
}
