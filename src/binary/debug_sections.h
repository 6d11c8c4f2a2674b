// The DWARF sections of an image, ready to parse: inflated, joined and relocated.
#pragma once

#include "binary/inflate_stream.h"

enum debug_section_id {
    DEBUG_INFO,
    DEBUG_TYPES,
    DEBUG_ABBREV,
    DEBUG_STR,
    DEBUG_LINE_STR,
    DEBUG_STR_OFFSETS,
    DEBUG_LINE,
    DEBUG_ADDR,
    DEBUG_CU_INDEX,
    DEBUG_TU_INDEX,
    DEBUG_SECTION_COUNT,
};

// One image can hold several independent sets of sections.
enum debug_flavor {
    FLAVOR_PLAIN,     // .debug_info
    FLAVOR_SPLIT,     // .debug_info.dwo
    FLAVOR_EARLY_LTO, // .gnu.debuglto_.debug_info, in gcc's LTO objects
};

struct debug_sections {
    struct bytes of[DEBUG_SECTION_COUNT];
    uint8_t *buffers[DEBUG_SECTION_COUNT]; // for those that could not be used in place
    struct inflate_stream *stream;         // still filling .debug_info; or NULL
};

// Whether the image has any units of this flavor.
bool image_has_dwarf(const struct image *image, enum debug_flavor flavor);

// Whether it has a given section with bytes in it.
bool image_has_debug_section(const struct image *image, enum debug_flavor flavor,
                             enum debug_section_id id);

// `sections` must be freed after a failure too. Ask debug_sections_await before reading DEBUG_INFO.
struct error *debug_sections_load(const struct image *image, enum debug_flavor flavor,
                                  unsigned threads, struct debug_sections *sections) MUST_CHECK;
void debug_sections_free(struct debug_sections *sections);

// Waits for the first `wanted` bytes of a section, and says how many are there. See
// inflate_stream_wait.
struct error *debug_sections_await(const struct debug_sections *sections, enum debug_section_id id,
                                   uint64_t wanted, uint64_t *ready) MUST_CHECK;

// The usual ELF name, such as ".debug_info".
const char *debug_section_name(enum debug_section_id id);
