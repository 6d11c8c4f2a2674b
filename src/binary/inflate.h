// Compressed sections, through ISA-L and libzstd.
#pragma once

#include "binary/image.h"

static inline uint64_t inflated_size(const struct section *section)
{
    return section->compression == COMPRESSION_NONE ? section->bytes.size : section->size;
}

// This must come first. It loads the format's library, and refuses a size that the compressed bytes
// cannot give, before memory is set aside for it.
struct error *inflate_prepare(const struct section *section) MUST_CHECK;
struct error *inflate_check_total(const struct image *image, uint64_t total) MUST_CHECK;

// Writes inflated_size() bytes; a section that is not compressed is copied.
bool inflate_section(const struct section *section, uint8_t *output);

struct inflate_listener {
    bool (*on_progress)(void *context, uint64_t ready); // returns whether to go on
    void *context;
};

// The same for a section that is compressed, a megabyte at a time.
bool inflate_in_steps(const struct section *section, uint8_t *output,
                      struct inflate_listener listener);

// The checksum that .gnu_debuglink holds.
uint32_t debuglink_crc(struct bytes bytes);
