#include "binary/inflate.h"

#include "base/shared_library.h"
#include "binary/file.h"

#include <inttypes.h>
#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <string.h>
#include <zstd.h>

static struct {
    __typeof__(ZSTD_createDCtx) *createDCtx;
    __typeof__(ZSTD_freeDCtx) *freeDCtx;
    __typeof__(ZSTD_DCtx_setParameter) *DCtx_setParameter;
    __typeof__(ZSTD_decompress) *decompress;
    __typeof__(ZSTD_decompressStream) *decompressStream;
    __typeof__(ZSTD_isError) *isError;
} zstd;

#define FUNCTION(name)            \
    {                             \
        "ZSTD_" #name, &zstd.name \
    }

static struct shared_library libzstd = SHARED_LIBRARY(
    "libzstd.so.1", FUNCTION(createDCtx), FUNCTION(freeDCtx), FUNCTION(DCtx_setParameter),
    FUNCTION(decompress), FUNCTION(decompressStream), FUNCTION(isError));

// The most that each format can expand one byte to.
enum {
    ZLIB_BEST_RATIO = 1032,
    ZSTD_BEST_RATIO = 32768,
};

static const uint64_t largest_section = UINT64_C(64) << 30;

// Real programs inflate to a few times their size. This bounds what a small file can make us hold.
enum {
    ALWAYS_INFLATED = 256 << 20,
    MAX_GROWTH = 256,
};

struct error *inflate_check_total(const struct image *image, uint64_t total)
{
    if (total <= ALWAYS_INFLATED || total / MAX_GROWTH <= image->bytes.size)
        return NULL;
    return error_with_cure(
        error_new(ERROR_INPUT, "its debug sections claim %" PRIu64 " bytes, over %d times its size",
                  total, MAX_GROWTH),
        "if it is not damaged, undo the compression with objcopy --decompress-debug-sections");
}

struct error *inflate_prepare(const struct section *section)
{
    uint64_t ratio = section->compression == COMPRESSION_ZLIB ? ZLIB_BEST_RATIO : ZSTD_BEST_RATIO;

    if (section->compression == COMPRESSION_ZSTD && !shared_library_load(&libzstd))
        return error_with_cure(
            error_new(ERROR_INPUT, "section '%s' is read with libzstd.so.1", section->name),
            "install libzstd, which Debian calls libzstd1");
    if (section->compression == COMPRESSION_NONE ||
        (section->size <= largest_section && section->size / ratio <= section->bytes.size))
        return NULL;
    return error_damaged("section '%s' claims to inflate from %" PRIu64 " to %" PRIu64 " bytes",
                         section->name, section->bytes.size, section->size);
}

enum {
    STRIDE = 1 << 20,
    FORGETTING_STRIDE = 8 << 20,
    MAX_INPUT_STRIDE = 1 << 30, // ISA-L counts in 32 bits
    MAX_ZSTD_WINDOW_LOG = 30,
};

// `*forgotten` and `used` count the bytes of the input.
static void forget_used_input(struct bytes input, uint64_t used, uint64_t *forgotten)
{
    if (used - *forgotten < FORGETTING_STRIDE)
        return;
    file_forget_pages(bytes_slice(input, *forgotten, used - *forgotten));
    *forgotten = used;
}

static bool inflate_zlib(const struct section *section, uint8_t *output,
                         struct inflate_listener listener)
{
    AUTO(free) struct inflate_state *state = xmalloc(sizeof *state);
    struct bytes input = section->bytes;
    uint64_t size = section->size;
    uint64_t done = 0;
    uint64_t forgotten = 0;

    isal_inflate_init(state);
    state->crc_flag = ISAL_ZLIB;
    state->next_in = (uint8_t *)input.data;
    while (state->block_state != ISAL_BLOCK_FINISH) {
        const uint8_t *taken = state->next_in;

        state->avail_in =
            (uint32_t)MIN((uint64_t)(input.data + input.size - taken), (uint64_t)MAX_INPUT_STRIDE);
        state->next_out = output + done;
        state->avail_out = (uint32_t)MIN(size - done, (uint64_t)STRIDE);
        if (isal_inflate(state) != ISAL_DECOMP_OK)
            return false;

        bool is_stuck = state->next_out == output + done && state->next_in == taken;
        done = (uint64_t)(state->next_out - output);
        forget_used_input(input, (uint64_t)(state->next_in - input.data), &forgotten);
        if ((is_stuck && state->block_state != ISAL_BLOCK_FINISH) ||
            !listener.on_progress(listener.context, done))
            return false;
    }
    return done == size;
}

static bool inflate_zstd(const struct section *section, uint8_t *output,
                         struct inflate_listener listener)
{
    ZSTD_DCtx *context = zstd.createDCtx();
    ZSTD_inBuffer input = {section->bytes.data, section->bytes.size, 0};
    ZSTD_outBuffer written = {output, 0, 0};
    size_t unfinished = 1;
    uint64_t forgotten = 0;
    bool is_sound = context != NULL;

    if (context)
        zstd.DCtx_setParameter(context, ZSTD_d_windowLogMax, MAX_ZSTD_WINDOW_LOG);
    while (is_sound && (unfinished || input.pos < input.size)) {
        size_t before = input.pos + written.pos;

        written.size = MIN(written.pos + STRIDE, section->size);
        unfinished = zstd.decompressStream(context, &written, &input);
        forget_used_input(section->bytes, input.pos, &forgotten);
        is_sound = !zstd.isError(unfinished) && input.pos + written.pos > before &&
                   listener.on_progress(listener.context, written.pos);
    }
    zstd.freeDCtx(context);
    return is_sound && written.pos == section->size;
}

bool inflate_in_steps(const struct section *section, uint8_t *output,
                      struct inflate_listener listener)
{
    return section->compression == COMPRESSION_ZLIB ? inflate_zlib(section, output, listener)
                                                    : inflate_zstd(section, output, listener);
}

static bool go_on(void *context, uint64_t ready)
{
    (void)context, (void)ready;
    return true;
}

bool inflate_section(const struct section *section, uint8_t *output)
{
    struct bytes input = section->bytes;

    switch (section->compression) {
    case COMPRESSION_ZLIB:
        return inflate_zlib(section, output, (struct inflate_listener){go_on, NULL});
    case COMPRESSION_ZSTD:
        return zstd.decompress(output, section->size, input.data, input.size) == section->size;
    default:
        memcpy(output, input.data, input.size);
        return true;
    }
}

uint32_t debuglink_crc(struct bytes bytes)
{
    return crc32_gzip_refl(0, bytes.data, bytes.size);
}
