// libdeflate, which inflates the other sections, cannot pause. ISA-L can, and is as fast.
#include "binary/inflate_stream.h"

#include <isa-l/igzip_lib.h>
#include <pthread.h>
#include <zstd.h>

enum {
    STRIDE = 1 << 20,
    MAX_INPUT_STRIDE = 1 << 30, // ISA-L counts in 32 bits
    MAX_ZSTD_WINDOW_LOG = 30,
};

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

static bool announce_part(struct inflate_stream *stream, uint64_t ready)
{
    return announce(stream, MIN(ready, stream->section->size - 1), false);
}

static bool inflate_zlib(struct inflate_stream *stream)
{
    AUTO(free) struct inflate_state *state = xmalloc(sizeof *state);
    struct bytes input = stream->section->bytes;
    uint64_t size = stream->section->size;
    uint64_t done = 0;

    isal_inflate_init(state);
    state->crc_flag = ISAL_ZLIB;
    state->next_in = (uint8_t *)input.data;
    while (state->block_state != ISAL_BLOCK_FINISH) {
        const uint8_t *taken = state->next_in;

        state->avail_in =
            (uint32_t)MIN((uint64_t)(input.data + input.size - taken), (uint64_t)MAX_INPUT_STRIDE);
        state->next_out = stream->output + done;
        state->avail_out = (uint32_t)MIN(size - done, (uint64_t)STRIDE);
        if (isal_inflate(state) != ISAL_DECOMP_OK)
            return false;

        bool is_stuck = state->next_out == stream->output + done && state->next_in == taken;
        done = (uint64_t)(state->next_out - stream->output);
        if ((is_stuck && state->block_state != ISAL_BLOCK_FINISH) || !announce_part(stream, done))
            return false;
    }
    return done == size;
}

static bool inflate_zstd(struct inflate_stream *stream)
{
    ZSTD_DCtx *context = ZSTD_createDCtx();
    ZSTD_inBuffer input = {stream->section->bytes.data, stream->section->bytes.size, 0};
    ZSTD_outBuffer output = {stream->output, 0, 0};
    size_t unfinished = 1;
    bool is_sound = context != NULL;

    if (context)
        ZSTD_DCtx_setParameter(context, ZSTD_d_windowLogMax, MAX_ZSTD_WINDOW_LOG);
    while (is_sound && (unfinished || input.pos < input.size)) {
        size_t before = input.pos + output.pos;

        output.size = MIN(output.pos + STRIDE, stream->section->size);
        unfinished = ZSTD_decompressStream(context, &output, &input);
        is_sound = !ZSTD_isError(unfinished) && input.pos + output.pos > before &&
                   announce_part(stream, output.pos);
    }
    ZSTD_freeDCtx(context);
    return is_sound && output.pos == stream->section->size;
}

static void *run_stream(void *state)
{
    struct inflate_stream *stream = state;
    bool is_whole = stream->section->compression == COMPRESSION_ZLIB ? inflate_zlib(stream)
                                                                     : inflate_zstd(stream);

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
