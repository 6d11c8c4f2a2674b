// include/layoutdump.h: opening inputs, finding types, and the messages that come of both.
#include "layoutdump.h"

#include "base/parallel.h"
#include "inputs/inputs.h"

#include <pthread.h>

struct layoutdump {
    struct inputs *files;
    problem_list problems;
    struct arena arena;
    VECTOR(struct layoutdump_list *) lists;
};

struct layoutdump_list {
    struct layoutdump *inputs;
    selection chosen;
    const struct report **reports; // each is made when it is first asked for
    struct arena arena;
};

// libdwarf must not be entered by two threads, even for separate files.
static pthread_mutex_t libdwarf_lock = PTHREAD_MUTEX_INITIALIZER;

const char *layoutdump_version(void)
{
    return LAYOUTDUMP_VERSION;
}

static const struct problem *message_at(const layoutdump *inputs, size_t index)
{
    return index < layoutdump_message_count(inputs) ? &inputs->problems.items[index] : NULL;
}

size_t layoutdump_message_count(const layoutdump *inputs)
{
    return inputs ? inputs->problems.count : 0;
}

layoutdump_status layoutdump_message_status(const layoutdump *inputs, size_t index)
{
    const struct problem *problem = message_at(inputs, index);

    if (!problem || problem->is_note)
        return LAYOUTDUMP_OK;
    return problem->error->kind == ERROR_NOTHING ? LAYOUTDUMP_NOTHING : LAYOUTDUMP_BAD_INPUT;
}

const char *layoutdump_message_text(const layoutdump *inputs, size_t index)
{
    return message_at(inputs, index) ? message_at(inputs, index)->error->message : NULL;
}

const char *layoutdump_message_cure(const layoutdump *inputs, size_t index)
{
    return message_at(inputs, index) ? message_at(inputs, index)->error->cure : NULL;
}

static layoutdump_status worst_status(const layoutdump *inputs)
{
    layoutdump_status worst = LAYOUTDUMP_OK;

    for (size_t i = 0; i < layoutdump_message_count(inputs) && worst != LAYOUTDUMP_BAD_INPUT; i++)
        if (layoutdump_message_status(inputs, i) != LAYOUTDUMP_OK)
            worst = layoutdump_message_status(inputs, i);
    return worst;
}

static string_list copy_strings(struct arena *arena, const char *const *strings)
{
    string_list list = {0};

    while (strings && strings[list.count])
        list.count++;
    list.items = ARENA_ARRAY(arena, const char *, list.count);
    for (size_t i = 0; i < list.count; i++)
        list.items[i] = arena_strdup(arena, strings[i]);
    return list;
}

static struct error *check_arguments(const char *const *paths, size_t count,
                                     const layoutdump_options *options)
{
    if (options && options->size < offsetof(layoutdump_options, threads) + sizeof options->threads)
        return error_new(ERROR_INPUT, "layoutdump_options.size is not set");
    for (size_t i = sizeof *options; options && i < options->size; i++)
        if (((const char *)options)[i])
            return error_new(ERROR_INPUT, "an option is set that libraries later than %s have",
                             LAYOUTDUMP_VERSION);
    for (size_t i = 0; paths && i < count; i++)
        if (!paths[i])
            return error_new(ERROR_INPUT, "path %zu is NULL", i);
    return paths && count ? NULL : error_new(ERROR_INPUT, "no input file");
}

static struct inputs *new_inputs(layoutdump *inputs, const layoutdump_options *options)
{
    struct arena *arena = &inputs->arena;
    size_t threads = MIN(options->threads, (size_t)MAX_THREADS);

    return inputs_new(&(struct inputs_options){
        .locate = {.debug_files = copy_strings(arena, options->debug_files),
                   .debug_directories = copy_strings(arena, options->debug_directories)},
        .problems = &inputs->problems,
        .read = {.threads = threads ? (unsigned)threads : parallel_default_threads()},
    });
}

// Everything is read at once, so that a declaration means the same in every later answer.
layoutdump_status layoutdump_open(const char *const *paths, size_t count,
                                  const layoutdump_options *options, layoutdump **result)
{
    static const layoutdump_options usual;

    if (!result)
        return LAYOUTDUMP_BAD_INPUT;

    struct error *error = check_arguments(paths, count, options);
    layoutdump *inputs = *result = xcalloc(1, sizeof *inputs);
    options = options && !error ? options : &usual;
    inputs->files = new_inputs(inputs, options);
    if (error) {
        problems_add(&inputs->problems, error);
        return LAYOUTDUMP_BAD_INPUT;
    }

    string_list extra = copy_strings(&inputs->arena, options->types_from);
    inputs_add_paths(inputs->files, paths, count, false);
    inputs_add_paths(inputs->files, extra.items, extra.count, true);
    pthread_mutex_lock(&libdwarf_lock);
    inputs_read_everything(inputs->files);
    pthread_mutex_unlock(&libdwarf_lock);
    return worst_status(inputs);
}

void layoutdump_close(layoutdump *inputs)
{
    if (!inputs)
        return;
    while (inputs->lists.count)
        layoutdump_list_free(*VECTOR_LAST(&inputs->lists));
    VECTOR_FREE(&inputs->lists);
    inputs_free(inputs->files);
    problems_free(&inputs->problems);
    arena_free(&inputs->arena);
    free(inputs);
}

layoutdump_status layoutdump_find(layoutdump *inputs, const char *name, layoutdump_list **result)
{
    struct query query = {.types = {&name, name != NULL, 0}};
    selection chosen = {0};
    struct arena arena = {0};

    if (result)
        *result = NULL;
    if (!inputs || !result)
        return LAYOUTDUMP_BAD_INPUT;
    problems_free(&inputs->problems);
    inputs_forget_unknowns(inputs->files);
    pthread_mutex_lock(&libdwarf_lock);
    inputs_select_in(inputs->files, &query, &arena, &chosen);
    pthread_mutex_unlock(&libdwarf_lock);

    if (chosen.count) {
        layoutdump_list *list = *result = xmalloc(sizeof *list);

        *list = (struct layoutdump_list){.inputs = inputs, .chosen = chosen, .arena = arena};
        list->reports = ARENA_ARRAY(&list->arena, const struct report *, chosen.count);
        VECTOR_PUSH(&inputs->lists, list);
        return worst_status(inputs);
    }
    if (worst_status(inputs) == LAYOUTDUMP_OK)
        problems_add(&inputs->problems, error_new(ERROR_NOTHING, "no input could be read"));
    VECTOR_FREE(&chosen);
    arena_free(&arena);
    return worst_status(inputs);
}

size_t layoutdump_list_count(const layoutdump_list *list)
{
    return list ? list->chosen.count : 0;
}

const layoutdump_type *layoutdump_list_get(layoutdump_list *list, size_t index)
{
    static const struct report_options wanted = {
        .types = true, .deep_padding = true, .vftables = true};

    if (index >= layoutdump_list_count(list))
        return NULL;
    if (!list->reports[index]) {
        struct inputs *files = list->inputs->files;

        list->reports[index] =
            inputs_report(files, list->chosen.items[index], &wanted, &list->arena);
        inputs_explain_unknowns(files);
    }
    return (const layoutdump_type *)list->reports[index];
}

void layoutdump_list_free(layoutdump_list *list)
{
    if (!list)
        return;

    layoutdump *inputs = list->inputs;
    size_t index = inputs->lists.count - 1;
    while (inputs->lists.items[index] != list)
        index--;
    inputs->lists.items[index] = inputs->lists.items[--inputs->lists.count];
    VECTOR_FREE(&list->chosen);
    arena_free(&list->arena);
    free(list);
}
