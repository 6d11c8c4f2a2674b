#include "frontend/dwarf/frontend.h"

#include "binary/debug_map.h"
#include "frontend/dwarf/frames/scopes.h"
#include "frontend/dwarf/handle.h"
#include "frontend/dwarf/list_sources.h"
#include "frontend/dwarf/read_units.h"
#include "frontend/dwarf/sources.h"

static bool holds_dwarf(const struct image *image)
{
    return image_has_dwarf(image, FLAVOR_PLAIN) || image_has_dwarf(image, FLAVOR_SPLIT) ||
           image_has_dwarf(image, FLAVOR_EARLY_LTO);
}

const struct frontend dwarf_frontend = {
    .name = "dwarf",
    .library_name = "libdwarf",
    .library_version = libdwarf_version,
    .probe = holds_dwarf,
    .probe_references = image_has_debug_map,
    .open = sources_open,
    .find_companions = sources_find_all_units,
    .memory = sources_memory,
    .close = sources_close,
    .new_state = unit_reader_new,
    .free_state = unit_reader_free,
    .prepare = unit_reader_prepare,
    .read = unit_reader_read,
    .list_sources = list_unit_sources,
    .frames = &dwarf_frame_reader,
};
