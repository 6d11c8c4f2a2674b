#include "binary/inflate.h"

#include <inttypes.h>
#include <libdeflate.h>
#include <string.h>
#include <zstd.h>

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

struct error *inflate_check_size(const struct section *section)
{
    uint64_t ratio = section->compression == COMPRESSION_ZLIB ? ZLIB_BEST_RATIO : ZSTD_BEST_RATIO;

    if (section->compression == COMPRESSION_NONE ||
        (section->size <= largest_section && section->size / ratio <= section->bytes.size))
        return NULL;
    return error_damaged("section '%s' claims to inflate from %" PRIu64 " to %" PRIu64 " bytes",
                         section->name, section->bytes.size, section->size);
}

static bool inflate_zlib(struct bytes input, uint8_t *output, uint64_t size)
{
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    bool is_whole = decompressor && libdeflate_zlib_decompress(decompressor, input.data, input.size,
                                                               output, size, NULL) == 0;

    libdeflate_free_decompressor(decompressor);
    return is_whole;
}

bool inflate_section(const struct section *section, uint8_t *output)
{
    struct bytes input = section->bytes;

    switch (section->compression) {
    case COMPRESSION_ZLIB:
        return inflate_zlib(input, output, section->size);
    case COMPRESSION_ZSTD:
        return ZSTD_decompress(output, section->size, input.data, input.size) == section->size;
    default:
        memcpy(output, input.data, input.size);
        return true;
    }
}

uint32_t debuglink_crc(struct bytes bytes)
{
    return libdeflate_crc32(0, bytes.data, bytes.size);
}
