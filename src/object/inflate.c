#include "object/inflate.h"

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
