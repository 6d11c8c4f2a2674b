#include "binary/inflate_stream.h"

#include <pthread.h>

#include "binary/inflate.h"

struct inflate_stream {
    const struct section *section;
    uint8_t *output;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t has_grown;
    uint64_t ready; // the whole size only once the stream has ended well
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

uint64_t inflate_stream_wait(struct inflate_stream *stream, uint64_t wanted)
{
    pthread_mutex_lock(&stream->lock);
    while (!stream->has_failed && stream->ready < MIN(wanted, stream->section->size))
        pthread_cond_wait(&stream->has_grown, &stream->lock);
    uint64_t ready = stream->ready;
    pthread_mutex_unlock(&stream->lock);
    return ready;
}
