// Opens a program's inputs. Many are opened side by side, and then taken in their order.
#include "program/program.h"

#include "base/parallel.h"
#include "program/stored.h"

enum {
    FEWEST_INPUTS_PER_THREAD = 32,
};

// Exactly one of the pointers is set.
struct arrival {
    struct image *image;
    struct file *snapshot;
    struct error *error;
    enum image_origin origin;
};

typedef VECTOR(struct arrival) arrival_list;

struct intake {
    const char *const *paths;
    arrival_list *arrivals; // by path
    bool is_extra;
};

static void note_image(void *list, struct image *image, enum image_origin origin)
{
    VECTOR_PUSH((arrival_list *)list, (struct arrival){.image = image, .origin = origin});
}

static void note_error(void *list, struct error *error)
{
    VECTOR_PUSH((arrival_list *)list, (struct arrival){.error = error});
}

static bool note_snapshot(void *list, struct file *file)
{
    if (!snapshot_recognize(file->bytes))
        return false;
    VECTOR_PUSH((arrival_list *)list, (struct arrival){.snapshot = file_share(file)});
    return true;
}

static void open_path(void *context, size_t index)
{
    const struct intake *intake = context;

    container_visit(intake->paths[index],
                    &(struct container_visitor){&intake->arrivals[index], note_image, note_error,
                                                intake->is_extra ? NULL : note_snapshot});
}

struct build *program_add_image(struct program *program, struct image *image,
                                enum image_origin origin, bool is_extra)
{
    struct build build = {.id = (uint32_t)program->builds.count + 1,
                          .binary = image,
                          .origin = origin,
                          .is_extra = is_extra,
                          .locate = &program->options.locate,
                          .threads = program->options.reader.threads};

    VECTOR_PUSH(&program->builds, arena_copy(&program->arena, &build, sizeof build));
    return *VECTOR_LAST(&program->builds);
}

static void take_arrival(struct program *program, const struct arrival *arrival, bool is_extra)
{
    if (arrival->error) {
        problems_add(&program->problems, arrival->error);
    } else if (arrival->snapshot) {
        stored_add_file(program, arrival->snapshot);
        file_release(arrival->snapshot);
    } else {
        program_add_image(program, arrival->image, arrival->origin, is_extra);
    }
}

void program_add_inputs(struct program *program, const char *const *paths, size_t count,
                        bool is_extra)
{
    AUTO(free) arrival_list *arrivals = xcalloc(count, sizeof *arrivals);
    size_t threads = MIN(program->options.reader.threads, 1 + count / FEWEST_INPUTS_PER_THREAD);

    parallel_for(count, (unsigned)threads, open_path, &(struct intake){paths, arrivals, is_extra});
    for (size_t i = 0; i < count; i++) {
        VECTOR_EACH (arrival, &arrivals[i])
            take_arrival(program, arrival, is_extra);
        VECTOR_FREE(&arrivals[i]);
    }
}
