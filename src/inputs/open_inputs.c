// Opens a program's inputs. Many are opened side by side, and then taken in their order.
#include "inputs/state.h"

#include "base/parallel.h"
#include "inputs/snapshots.h"
#include "report/read.h"

enum {
    MIN_INPUTS_PER_THREAD = 32,
};

// Exactly one of the pointers is set.
struct opened_file {
    struct image *image;
    struct file *snapshot;
    struct error *error;
    enum image_origin origin;
};

typedef VECTOR(struct opened_file) opened_file_list;

struct opening {
    const char *const *paths;
    opened_file_list *opened_files; // by path
    bool is_extra;
};

static void note_image(void *list, struct image *image, enum image_origin origin)
{
    VECTOR_PUSH((opened_file_list *)list, (struct opened_file){.image = image, .origin = origin});
}

static void note_error(void *list, struct error *error)
{
    VECTOR_PUSH((opened_file_list *)list, (struct opened_file){.error = error});
}

static bool note_snapshot(void *list, struct file *file)
{
    if (!snapshot_recognize(file->bytes))
        return false;
    VECTOR_PUSH((opened_file_list *)list, (struct opened_file){.snapshot = file_share(file)});
    return true;
}

static void open_path(void *context, size_t index)
{
    const struct opening *opening = context;

    container_visit(opening->paths[index],
                    &(struct container_visitor){&opening->opened_files[index], note_image,
                                                note_error,
                                                opening->is_extra ? NULL : note_snapshot});
}

struct build *inputs_add_image(struct inputs *inputs, struct image *image, enum image_origin origin,
                               bool is_extra)
{
    struct build build = {.id = (uint32_t)inputs->builds.count + 1,
                          .binary = image,
                          .origin = origin,
                          .is_extra = is_extra,
                          .locate = &inputs->options.locate,
                          .threads = inputs->options.read.threads,
                          .from = inputs->options.read.from};

    VECTOR_PUSH(&inputs->builds, arena_copy(&inputs->arena, &build, sizeof build));
    return *VECTOR_LAST(&inputs->builds);
}

static void add_opened_file(struct inputs *inputs, const struct opened_file *opened, bool is_extra)
{
    if (opened->error) {
        problems_add(inputs->problems, opened->error);
    } else if (opened->snapshot) {
        snapshots_add_file(inputs, opened->snapshot);
        file_release(opened->snapshot);
    } else {
        inputs_add_image(inputs, opened->image, opened->origin, is_extra);
    }
}

void inputs_add_paths(struct inputs *inputs, const char *const *paths, size_t count, bool is_extra)
{
    AUTO(free) opened_file_list *opened_files = xcalloc(count, sizeof *opened_files);
    size_t threads = MIN(inputs->options.read.threads, 1 + count / MIN_INPUTS_PER_THREAD);

    parallel_for(count, (unsigned)threads, open_path,
                 &(struct opening){paths, opened_files, is_extra});
    for (size_t i = 0; i < count; i++) {
        VECTOR_EACH (opened, &opened_files[i])
            add_opened_file(inputs, opened, is_extra);
        VECTOR_FREE(&opened_files[i]);
    }
}
