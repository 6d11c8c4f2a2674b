#include "inputs/state.h"

#include "abi/abi.h"
#include "frontend/reader.h"
#include "inputs/lookup.h"
#include "inputs/unknowns.h"
#include "inputs/vtable_choice.h"

#include <errno.h>
#include <unistd.h>

static const struct class_symbol *find_vtable(void *inputs, const struct shape *shape)
{
    struct vtable_choice choice = choose_vtable(inputs, shape);

    return choice.is_certain ? choice.symbol : NULL;
}

struct inputs *inputs_new(const struct inputs_options *options)
{
    struct inputs *inputs = xcalloc(1, sizeof *inputs);

    inputs->options = *options;
    inputs->search_arena = &inputs->arena;
    inputs->problems = options->problems;
    inputs->shapes = (struct shapes){.catalog = &inputs->catalog, .abi_of = cxx_abi_of};
    inputs->layouts =
        (struct layouts){.shapes = &inputs->shapes, .find_vtable = find_vtable, .context = inputs};
    inputs->unknowns = unknown_log_new();
    VECTOR_EACH (path, &options->locate.debug_files)
        if (access(*path, R_OK) != 0)
            problems_add(inputs->problems,
                         error_new(ERROR_INPUT, "--debug-file %s: %s", *path, strerror(errno)));
    return inputs;
}

void inputs_free(struct inputs *inputs)
{
    if (inputs->reader)
        reader_free(inputs->reader);
    VECTOR_EACH (build, &inputs->builds)
        build_close(*build);
    VECTOR_FREE(&inputs->builds);
    VECTOR_EACH (group, &inputs->groups)
        VECTOR_FREE(&(*group)->aliases);
    VECTOR_FREE(&inputs->groups);
    VECTOR_FREE(&inputs->parts);
    VECTOR_FREE(&inputs->stored);
    VECTOR_FREE(&inputs->snapshot_paths);
    VECTOR_FREE(&inputs->source_paths);
    catalog_index_free(inputs->index);
    map_free(&inputs->part_numbers);
    map_free(&inputs->system_paths);
    map_free(&inputs->inner_layouts);
    map_free(&inputs->lock_contents);
    class_symbols_free(&inputs->vtable_symbols);
    class_symbols_free(&inputs->all_symbols);
    unknown_log_free(inputs->unknowns);

    advisor_free(&inputs->advisor);
    layouts_free(&inputs->layouts);
    shapes_free(&inputs->shapes);
    catalog_free(&inputs->catalog);
    store_free(&inputs->store);
    arena_free(&inputs->arena);
    free(inputs);
}

void inputs_read(struct inputs *inputs, const struct read_request *request)
{
    bool wants_all = request->wanted->list.count == 0;

    if (inputs->has_read_all && wants_all)
        return;
    if (!inputs->reader) {
        struct read_options options = inputs->options.read;

        options.has_many_builds = inputs->builds.count > 1;
        options.demangler = (struct demangler){text_add_demangled_name, text_add_demangled_type};
        inputs->reader = reader_new(
            (struct type_sink){&inputs->store, &inputs->catalog, inputs->problems}, options);
    }
    inputs->has_read_all |= reader_read(inputs->reader, &inputs->builds, request) && wants_all;
}

void inputs_select_in(struct inputs *inputs, const struct query *query, struct arena *arena,
                      selection *result)
{
    size_t earlier = inputs->groups.count;

    inputs->search_arena = arena;
    inputs_select(inputs, query, result);
    inputs->search_arena = &inputs->arena;
    for (; inputs->groups.count > earlier; inputs->groups.count--) {
        string_list *aliases = &(*VECTOR_LAST(&inputs->groups))->aliases;
        AUTO(free) const char **on_heap = aliases->items;

        aliases->items = ARENA_COPY_VECTOR(arena, aliases);
    }
}

const build_list *inputs_builds(const struct inputs *inputs)
{
    return &inputs->builds;
}

struct build *inputs_build(const struct inputs *inputs, uint32_t id)
{
    return inputs->builds.items[id - 1];
}

const string_list *inputs_snapshot_paths(const struct inputs *inputs)
{
    return &inputs->snapshot_paths;
}

size_t inputs_part_count(const struct inputs *inputs)
{
    return inputs->parts.count;
}

struct store *inputs_store(struct inputs *inputs)
{
    return &inputs->store;
}

const struct catalog *inputs_catalog(const struct inputs *inputs)
{
    return &inputs->catalog;
}

struct shapes *inputs_shapes(struct inputs *inputs)
{
    return &inputs->shapes;
}

struct layouts *inputs_layouts(struct inputs *inputs)
{
    return &inputs->layouts;
}

const struct inputs_options *inputs_options_of(const struct inputs *inputs)
{
    return &inputs->options;
}
