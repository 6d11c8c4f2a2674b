#include "frontend/reader.h"

#include "base/parallel.h"

// A query by name may take several rounds. Inflated sections are kept for the next, up to this
// much.
static const uint64_t max_memory_kept = UINT64_C(2) << 30;

struct reader {
    struct type_sink sink;
    struct read_options options;
    VECTOR(void *) states; // one for each of `frontends`
};

// One reading of all the builds. A small object gives the threads nothing to share, so they are
// kept busy by preparing the objects that come next.
struct round {
    struct reader *reader;
    struct build *const *builds;
    const struct read_request *request;
    uint64_t memory_kept;
    bool is_ended;
};

struct reader *reader_new(struct type_sink sink, struct read_options options)
{
    struct reader *reader = xmalloc(sizeof *reader);

    *reader = (struct reader){.sink = sink, .options = options};
    return reader;
}

void reader_free(struct reader *reader)
{
    for (size_t i = 0; i < reader->states.count; i++)
        frontends[i]->free_state(reader->states.items[i]);
    VECTOR_FREE(&reader->states);
    free(reader);
}

static void *state_of(const struct reader *reader, const struct frontend *frontend)
{
    size_t index = 0;

    while (frontends[index] != frontend)
        index++;
    return reader->states.items[index];
}

static void prepare_build(void *context, size_t index, size_t slot)
{
    const struct round *round = context;
    struct build *build = round->builds[index];

    if (!build->frontend)
        build->frontend = frontend_for_binary(build);
    if (build->frontend && build->frontend->prepare)
        build->frontend->prepare(state_of(round->reader, build->frontend), build, slot,
                                 round->request->wanted);
}

static bool read_build(void *context, size_t index, size_t slot)
{
    struct round *round = context;
    struct build *build = round->builds[index];
    bool is_last_round = round->request->wanted->list.count == 0;

    if (build_load(build, round->reader->sink.problems))
        round->is_ended = !build->frontend->read(state_of(round->reader, build->frontend), build,
                                                 slot, round->request);
    if (is_last_round || build->is_broken ||
        round->memory_kept + build_memory(build) > max_memory_kept)
        build_unload(build);
    round->memory_kept += build_memory(build);
    return !round->is_ended;
}

bool reader_read(struct reader *reader, const build_list *builds,
                 const struct read_request *request)
{
    struct round round = {.reader = reader, .builds = builds->items, .request = request};
    struct pipeline pipeline = {builds->count, reader->options.threads, &round, prepare_build,
                                read_build};

    for (size_t i = reader->states.count; frontends[i]; i++)
        VECTOR_PUSH(&reader->states, frontends[i]->new_state(&reader->sink, &reader->options,
                                                             pipeline_slots(&pipeline)));
    pipeline_run(&pipeline);
    return !round.is_ended;
}
