// libdeflate, which inflates the other sections, cannot pause. ISA-L can, and is as fast.
#include "object/inflow.h"

#include <isa-l/igzip_lib.h>
#include <pthread.h>
#include <zstd.h>

enum {
    STRIDE = 1 << 20,
    LARGEST_INPUT_STRIDE = 1 << 30, // ISA-L counts in 32 bits
    LARGEST_ZSTD_WINDOW_LOG = 30,
};

struct inflow {
    const struct section *section;
    uint8_t *output;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t has_grown;
    uint64_t ready; // the whole size only once the stream has ended well
    bool has_failed, is_abandoned;
};

// Returns whether to go on.
static bool announce(struct inflow *inflow, uint64_t ready, bool has_failed)
{
    pthread_mutex_lock(&inflow->lock);
    inflow->ready = ready;
    inflow->has_failed = has_failed;
    bool goes_on = !inflow->is_abandoned;
    pthread_cond_broadcast(&inflow->has_grown);
    pthread_mutex_unlock(&inflow->lock);
    return goes_on;
}

static bool announce_part(struct inflow *inflow, uint64_t ready)
{
    return announce(inflow, MIN(ready, inflow->section->size - 1), false);
}

static bool inflate_zlib(struct inflow *inflow)
{
    AUTO(free) struct inflate_state *state = xmalloc(sizeof *state);
    struct bytes input = inflow->section->bytes;
    uint64_t size = inflow->section->size;
    uint64_t done = 0;

    isal_inflate_init(state);
    state->crc_flag = ISAL_ZLIB;
    state->next_in = (uint8_t *)input.data;
    while (state->block_state != ISAL_BLOCK_FINISH) {
        const uint8_t *taken = state->next_in;

        state->avail_in = (uint32_t)MIN((uint64_t)(input.data + input.size - taken),
                                        (uint64_t)LARGEST_INPUT_STRIDE);
        state->next_out = inflow->output + done;
        state->avail_out = (uint32_t)MIN(size - done, (uint64_t)STRIDE);
        if (isal_inflate(state) != ISAL_DECOMP_OK)
            return false;

        bool is_stuck = state->next_out == inflow->output + done && state->next_in == taken;
        done = (uint64_t)(state->next_out - inflow->output);
        if ((is_stuck && state->block_state != ISAL_BLOCK_FINISH) || !announce_part(inflow, done))
            return false;
    }
    return done == size;
}

static bool inflate_zstd(struct inflow *inflow)
{
    ZSTD_DCtx *context = ZSTD_createDCtx();
    ZSTD_inBuffer input = {inflow->section->bytes.data, inflow->section->bytes.size, 0};
    ZSTD_outBuffer output = {inflow->output, 0, 0};
    size_t unfinished = 1;
    bool is_sound = context != NULL;

    if (context)
        ZSTD_DCtx_setParameter(context, ZSTD_d_windowLogMax, LARGEST_ZSTD_WINDOW_LOG);
    while (is_sound && (unfinished || input.pos < input.size)) {
        size_t before = input.pos + output.pos;

        output.size = MIN(output.pos + STRIDE, inflow->section->size);
        unfinished = ZSTD_decompressStream(context, &output, &input);
        is_sound = !ZSTD_isError(unfinished) && input.pos + output.pos > before &&
                   announce_part(inflow, output.pos);
    }
    ZSTD_freeDCtx(context);
    return is_sound && output.pos == inflow->section->size;
}

static void *run_inflow(void *state)
{
    struct inflow *inflow = state;
    bool is_whole = inflow->section->compression == COMPRESSION_ZLIB ? inflate_zlib(inflow)
                                                                     : inflate_zstd(inflow);

    announce(inflow, is_whole ? inflow->section->size : 0, !is_whole);
    return NULL;
}

struct inflow *inflow_start(const struct section *section, uint8_t *output)
{
    AUTO(free) struct inflow *inflow = xmalloc(sizeof *inflow);

    *inflow = (struct inflow){.section = section,
                              .lock = PTHREAD_MUTEX_INITIALIZER,
                              .has_grown = PTHREAD_COND_INITIALIZER};
    inflow->output = output;
    return pthread_create(&inflow->thread, NULL, run_inflow, inflow) == 0 ? TAKE(inflow) : NULL;
}

void inflow_free(struct inflow *inflow)
{
    pthread_mutex_lock(&inflow->lock);
    inflow->is_abandoned = true;
    pthread_mutex_unlock(&inflow->lock);
    pthread_join(inflow->thread, NULL);
    free(inflow);
}

uint64_t inflow_wait(struct inflow *inflow, uint64_t wanted)
{
    pthread_mutex_lock(&inflow->lock);
    while (!inflow->has_failed && inflow->ready < MIN(wanted, inflow->section->size))
        pthread_cond_wait(&inflow->has_grown, &inflow->lock);
    uint64_t ready = inflow->ready;
    pthread_mutex_unlock(&inflow->lock);
    return ready;
}
