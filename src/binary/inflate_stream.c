#include "binary/inflate_stream.h"

#include <pthread.h>

#include "binary/inflate.h"

enum {
    PREPARING_STEP = 2 << 20,
    MAX_PREPARED_LEAD = 32 << 20,
};

struct inflate_stream {
    const struct section *section;
    uint8_t *output;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t has_grown;
    uint64_t ready;    // the whole size only once the stream has ended well
    uint64_t prepared; // see prepare_output
    bool has_failed, is_abandoned;
};

// Returns whether to go on.
static bool announce(struct inflate_stream *stream, uint64_t ready, bool has_failed)
{
    pthread_mutex_lock(&stream->lock);
    stream->ready = ready;
    stream->has_failed = has_failed;
    bool goes_on = !stream->is_abandoned;
    pthread_cond_broadcast(&stream->has_grown);
    pthread_mutex_unlock(&stream->lock);
    return goes_on;
}

static bool announce_part(void *context, uint64_t ready)
{
    struct inflate_stream *stream = context;

    return announce(stream, MIN(ready, stream->section->size - 1), false);
}

static void *run_stream(void *state)
{
    struct inflate_stream *stream = state;
    bool is_whole = inflate_in_steps(stream->section, stream->output,
                                     (struct inflate_listener){announce_part, stream});

    announce(stream, is_whole ? stream->section->size : 0, !is_whole);
    return NULL;
}

struct inflate_stream *inflate_stream_start(const struct section *section, uint8_t *output)
{
    AUTO(free) struct inflate_stream *stream = xmalloc(sizeof *stream);

    *stream = (struct inflate_stream){.section = section,
                                      .lock = PTHREAD_MUTEX_INITIALIZER,
                                      .has_grown = PTHREAD_COND_INITIALIZER};
    stream->output = output;
    return pthread_create(&stream->thread, NULL, run_stream, stream) == 0 ? TAKE(stream) : NULL;
}

void inflate_stream_free(struct inflate_stream *stream)
{
    pthread_mutex_lock(&stream->lock);
    stream->is_abandoned = true;
    pthread_mutex_unlock(&stream->lock);
    pthread_join(stream->thread, NULL);
    free(stream);
}

// The kernel clears each page that is written for the first time, and the stream stands still
// meanwhile. A thread that would only wait gets that done ahead of it. The lock is held on entry
// and exit. Returns false if there is nothing to do.
static bool prepare_output(struct inflate_stream *stream)
{
    uint64_t start =
        MAX(stream->prepared, align_up(stream->ready, PREPARING_STEP) + PREPARING_STEP);
    uint64_t lead = MIN(stream->ready, (uint64_t)MAX_PREPARED_LEAD); // a search may end early

    if (start + PREPARING_STEP > MIN(stream->ready + lead, stream->section->size))
        return false;
    stream->prepared = start + PREPARING_STEP;
    pthread_mutex_unlock(&stream->lock);
    large_buffer_prepare(stream->output + start, PREPARING_STEP);
    pthread_mutex_lock(&stream->lock);
    return true;
}

uint64_t inflate_stream_wait(struct inflate_stream *stream, uint64_t wanted)
{
    pthread_mutex_lock(&stream->lock);
    while (!stream->has_failed && stream->ready < MIN(wanted, stream->section->size))
        if (!prepare_output(stream))
            pthread_cond_wait(&stream->has_grown, &stream->lock);
    uint64_t ready = stream->ready;
    pthread_mutex_unlock(&stream->lock);
    return ready;
}
