#include "frontend/dwarf/frames/sections.h"

#include "binary/inflate.h"

struct bytes load_debug_section(const struct image *image, const char *stem, bool is_split,
                                struct arena *arena)
{
    const char *suffix = is_split ? ".dwo" : "";
    const struct section *section =
        image_find_section(image, arena_printf(arena, ".debug_%s%s", stem, suffix));

    if (!section)
        section = image_find_section(image, arena_printf(arena, ".zdebug_%s%s", stem, suffix));
    if (!section || !succeeded(inflate_prepare(section)))
        return (struct bytes){0};
    if (section->compression == COMPRESSION_NONE)
        return section->bytes;

    uint8_t *buffer = arena_alloc(arena, inflated_size(section));
    return (struct bytes){buffer, inflate_section(section, buffer) ? inflated_size(section) : 0};
}
