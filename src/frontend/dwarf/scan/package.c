#include "frontend/dwarf/scan/package.h"

#include <dwarf.h>

enum {
    COLUMN_OF_TYPES = 2, // only in the GNU format, which came before DWARF 5
    COLUMN_OF_LOCATIONS = 5,
    COLUMN_OF_RANGES = 8, // only in DWARF 5
    MAX_COLUMNS = 16,
};

static struct unit *find_unit(const struct map *units, enum debug_section_id section,
                              uint64_t offset)
{
    return map_get(units, offset * 2 + (section == DEBUG_TYPES));
}

static bool apply_row(struct cursor *row, const uint32_t *columns, uint32_t column_count,
                      const struct map *units)
{
    struct unit starts = {0};
    struct unit *unit = NULL;

    for (uint32_t i = 0; i < column_count; i++) {
        uint32_t start = cursor_u32(row);

        if (columns[i] == DW_SECT_INFO)
            unit = unit ? unit : find_unit(units, DEBUG_INFO, start);
        else if (columns[i] == COLUMN_OF_TYPES)
            unit = find_unit(units, DEBUG_TYPES, start);
        else if (columns[i] == DW_SECT_ABBREV)
            starts.abbrev_start = start;
        else if (columns[i] == DW_SECT_LINE)
            starts.line_start = start;
        else if (columns[i] == DW_SECT_STR_OFFSETS)
            starts.str_offsets_start = start;
        else if (columns[i] == COLUMN_OF_LOCATIONS)
            starts.locations_start = start;
        else if (columns[i] == COLUMN_OF_RANGES)
            starts.ranges_start = start;
    }
    if (!unit || row->failed)
        return false;
    unit->abbrev_start = starts.abbrev_start;
    unit->line_start = starts.line_start;
    unit->str_offsets_start = starts.str_offsets_start;
    unit->locations_start = starts.locations_start;
    unit->ranges_start = starts.ranges_start;
    return true;
}

static struct error *apply_index(const struct source *source, enum debug_section_id id,
                                 const struct map *units)
{
    struct cursor cursor = cursor_at(source->sections.of[id], 4, source->image->target.big_endian);
    uint32_t column_count = cursor_u32(&cursor);
    uint32_t row_count = cursor_u32(&cursor);
    uint64_t hash_slots = cursor_u32(&cursor);
    uint32_t columns[MAX_COLUMNS];
    bool is_valid = column_count <= MAX_COLUMNS;

    cursor_skip(&cursor, hash_slots * (8 + 4));
    for (uint32_t i = 0; is_valid && i < column_count; i++)
        columns[i] = cursor_u32(&cursor);
    for (uint32_t i = 0; is_valid && i < row_count; i++)
        is_valid = apply_row(&cursor, columns, column_count, units);
    return is_valid ? NULL : error_damaged("%s is invalid", debug_section_name(id));
}

struct error *package_apply_indices(struct source *source)
{
    SCOPED(map_free) struct map units = {0};

    if (!source->sections.of[DEBUG_CU_INDEX].size && !source->sections.of[DEBUG_TU_INDEX].size)
        return NULL;
    VECTOR_EACH (unit, &source->units)
        map_put(&units, (*unit)->offset * 2 + ((*unit)->section == DEBUG_TYPES), *unit);
    PASS(apply_index(source, DEBUG_CU_INDEX, &units));
    return apply_index(source, DEBUG_TU_INDEX, &units);
}
