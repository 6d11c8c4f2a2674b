#include "program/program.h"

#include "program/doubts.h"
#include "program/stored.h"
#include "program/vtable_choice.h"

// Inflated sections are kept for a second reading, up to this much.
static const uint64_t most_memory_kept = UINT64_C(2) << 30;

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
    return program;
}

void program_free(struct program *program)
{
    if (program->reader)
        reader_free(program->reader);
    VECTOR_EACH (build, &program->builds)
        build_free(*build);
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

struct intake {
    struct program *program;
    bool is_extra;
};

static void add_image(void *context, struct image *image, enum image_origin origin)
{
    const struct intake *intake = context;
    struct build *build = xmalloc(sizeof *build);

    *build = (struct build){.id = (uint32_t)intake->program->builds.count + 1,
                            .binary = image,
                            .origin = origin,
                            .is_extra = intake->is_extra,
                            .locate = &intake->program->options.locate,
                            .threads = intake->program->options.reader.threads};
    VECTOR_PUSH(&intake->program->builds, build);
}

static void add_error(void *context, struct error *error)
{
    problems_add(&((struct intake *)context)->program->problems, error);
}

static bool add_snapshot(void *context, struct file *file)
{
    return stored_add_file(((struct intake *)context)->program, file);
}

void program_add_input(struct program *program, const char *path, bool is_extra)
{
    struct intake intake = {program, is_extra};

    container_visit(path, &(struct container_visitor){&intake, add_image, add_error,
                                                      is_extra ? NULL : add_snapshot});
}

void program_read(struct program *program, const struct reading *reading)
{
    struct reader_options *options = &program->options.reader;
    bool reads_all = reading->wanted->list.count == 0;
    bool goes_on = true;
    uint64_t kept = 0;

    if (program->has_read_all)
        return;
    if (!program->reader) {
        options->decoder.outline.compares_across_files = program->builds.count > 1;
        program->reader =
            reader_new(&program->store, &program->catalog, &program->problems, *options);
    }
    for (size_t i = 0; goes_on && i < program->builds.count; i++) {
        struct build *build = program->builds.items[i];

        if (build_load(build, &program->problems))
            goes_on = reader_read(program->reader, build, reading);
        if (reads_all || build->is_broken || kept + build_memory(build) > most_memory_kept)
            build_unload(build);
        kept += build_memory(build);
    }
    program->has_read_all = reads_all && goes_on;
}
