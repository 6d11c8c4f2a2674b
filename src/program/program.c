#include "program/program.h"

#include "program/doubts.h"
#include "program/vtable_choice.h"

#include <errno.h>
#include <unistd.h>

static const struct class_symbol *find_vtable(void *program, const struct shape *shape)
{
    struct vtable_choice choice = choose_vtable(program, shape);

    return choice.is_certain ? choice.symbol : NULL;
}

struct program *program_new(const struct program_options *options)
{
    struct program *program = xcalloc(1, sizeof *program);

    program->options = *options;
    catalog_init(&program->catalog);
    program->layouts = (struct layouts){
        .shapes = &program->catalog.shapes, .find_vtable = find_vtable, .context = program};
    program->doubts = doubt_log_new();
    VECTOR_EACH (path, &options->locate.debug_files)
        if (access(*path, R_OK) != 0)
            problems_add(&program->problems,
                         error_new(ERROR_INPUT, "--debug-file %s: %s", *path, strerror(errno)));
    return program;
}

void program_free(struct program *program)
{
    if (program->reader)
        reader_free(program->reader);
    VECTOR_EACH (build, &program->builds)
        build_close(*build);
    VECTOR_FREE(&program->builds);
    VECTOR_EACH (group, &program->groups)
        VECTOR_FREE(&(*group)->aliases);
    VECTOR_FREE(&program->groups);
    VECTOR_FREE(&program->parts);
    VECTOR_FREE(&program->stored);
    VECTOR_FREE(&program->snapshot_paths);
    map_free(&program->part_numbers);
    class_symbols_free(&program->vtable_symbols);
    class_symbols_free(&program->all_symbols);
    doubt_log_free(program->doubts);
    problems_free(&program->problems);
    layouts_free(&program->layouts);
    catalog_free(&program->catalog);
    store_free(&program->store);
    arena_free(&program->arena);
    free(program);
}

void program_read(struct program *program, const struct reading *reading)
{
    struct reader_options *options = &program->options.reader;

    if (program->has_read_all && reading->wanted->list.count == 0)
        return;
    if (!program->reader) {
        options->decoder.outline.compares_across_files = program->builds.count > 1;
        program->reader =
            reader_new(&program->store, &program->catalog, &program->problems, *options);
    }
    program->has_read_all |=
        reader_read(program->reader, program->builds.items, program->builds.count, reading) &&
        reading->wanted->list.count == 0;
}
