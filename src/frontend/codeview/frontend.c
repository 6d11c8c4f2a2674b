#include "frontend/codeview/frontend.h"

#include "base/hash.h"
#include "binary/coff.h"
#include "frontend/codeview/companions.h"
#include "frontend/codeview/read_types.h"

#include <stdatomic.h>

struct source {
    struct type_file file;
    struct cv_decoder decoder;
    unsigned decoder_owner; // the number of the state whose store it decodes into
    bool is_open;
};

// A companion serves many objects, so it is found and decoded once, and outlives their loadings.
struct shared_file {
    struct image *image;
    struct source source; // of a type server
};

// Several readers can take turns with one build, each with a state and a store of its own.
struct state {
    unsigned number; // from 1
    struct type_sink sink;
    const struct read_options *options;
    struct map shared_files; // by the hash of their identity
};

static void source_close(struct source *source)
{
    cv_decoder_free(&source->decoder);
    type_file_free(&source->file);
    *source = (struct source){0};
}

static bool holds_codeview(const struct image *image)
{
    return image->format == &pdb_format || coff_has_codeview(image);
}

// A PDB without types that merely lies in a directory is no reason to fail.
static struct error *open_build(struct build *build, problem_list *problems)
{
    const struct image *image = build_debug_image(build);
    struct error *error = image->format == &pdb_format ? pdb_check_types(image) : NULL;

    if (!error) {
        build->debug_info = xcalloc(1, sizeof(struct source));
        return NULL;
    }
    error_within(error, "%s", image->name);
    if (build->origin != IMAGE_IN_DIRECTORY)
        return error;
    if (!build->has_been_read)
        problems_add_note(problems, error);
    else
        error_free(error);
    return NULL;
}

static void find_companions(struct build *build, problem_list *problems)
{
    struct companion companion;
    struct image *found;
    struct error *error = companion_of(build_debug_image(build), &companion)
                              ? companion_find(build, &companion, &found)
                              : NULL;

    if (error)
        problems_add(problems, error);
}

static uint64_t memory_of(const struct build *build)
{
    const struct source *source = build->debug_info;

    return table_end(&source->file.types) * UINT64_C(128); // its tables, and a copy of its records
}

static void close_build(struct build *build)
{
    source_close(build->debug_info);
    free(TAKE(build->debug_info));
}

static void *new_state(const struct type_sink *sink, const struct read_options *options,
                       size_t slots)
{
    static atomic_uint count;
    struct state *state = xmalloc(sizeof *state);

    (void)slots;
    *state = (struct state){.number = ++count, .sink = *sink, .options = options};
    return state;
}

static void free_state(void *context)
{
    struct state *state = context;

    ARRAY_EACH (slot, state->shared_files.slots, state->shared_files.capacity) {
        struct shared_file *shared = slot->value;

        if (!shared)
            continue;
        source_close(&shared->source);
        image_close(shared->image);
        free(shared);
    }
    map_free(&state->shared_files);
    free(state);
}

static struct error *find_shared_file(struct state *state, struct build *build,
                                      const struct companion *companion,
                                      struct shared_file **result)
{
    uint64_t key = hash_span(companion->identity, companion->identity_size);
    struct image *found;
    struct image *own;

    if ((*result = map_get(&state->shared_files, key)))
        return NULL;
    PASS(companion_find(build, companion, &found));
    TRY(image_open(found->file, found->bytes, found->name, &own), "%s", found->name);
    *result = xcalloc(1, sizeof **result);
    (*result)->image = own;
    map_put(&state->shared_files, key, *result);
    return NULL;
}

static struct error *open_source(struct state *state, struct build *build, struct source **result)
{
    const struct image *image = build_debug_image(build);
    const struct image *precompiled = NULL;
    const struct image *user = NULL;
    struct source *source = build->debug_info;
    struct companion companion;

    if (companion_of(image, &companion)) {
        struct shared_file *shared;

        PASS(find_shared_file(state, build, &companion, &shared));
        if (companion.kind == SEARCH_PRECOMPILED) {
            precompiled = shared->image;
        } else {
            user = image;
            image = shared->image;
            source = &shared->source;
        }
    }
    if (precompiled && source->decoder_owner != state->number) // it borrows from that state's image
        source_close(source);
    *result = source;

    struct error *error =
        source->is_open ? NULL : type_file_open(image, precompiled, user, &source->file);
    if (error) {
        source_close(source);
        return error_within(error, "%s", image->name);
    }
    source->is_open = true;
    if (source->decoder_owner != state->number) {
        cv_decoder_free(&source->decoder);
        cv_decoder_init(&source->decoder, &source->file, state->sink.store, state->options,
                        build->id);
        source->decoder_owner = state->number;
    }
    return NULL;
}

static bool read_build(void *context, struct build *build, size_t slot,
                       const struct read_request *request)
{
    struct state *state = context;
    struct source *source = NULL;
    struct error *error = NULL;

    (void)slot;
    if (build->debug_info && !state->options->wants_only_frames)
        error = open_source(state, build, &source);
    if (error) {
        problems_add(state->sink.problems, error);
        build->is_broken = true;
    } else if (source) {
        cv_read_types(&source->decoder, build, &state->sink, request->wanted);
    }
    build->has_been_read = true;
    return !request->is_enough || !request->is_enough(request->context);
}

const struct frontend codeview_frontend = {
    .name = "pdb",
    .probe = holds_codeview,
    .open = open_build,
    .find_companions = find_companions,
    .memory = memory_of,
    .close = close_build,
    .new_state = new_state,
    .free_state = free_state,
    .read = read_build,
};
