#include "frontend/dwarf/scan/source.h"

#include "base/hash.h"
#include "binary/file.h"
#include "frontend/dwarf/scan/package.h"

#include <dwarf.h>
#include <inttypes.h>

enum {
    FIRST_BATCH = 256 << 10,
    MIN_BATCHED_SECTION_SIZE = 4 << 20,
    // Each batch ends with a wait for its last unit, so they should not be too small.
    STREAM_BATCH = 8 << 20,
    MAX_MAPPED_BATCH = 32 << 20, // all its pages are in memory at once
    MAX_LENGTH_FIELD_SIZE = 12,
};

uint64_t read_initial_length(struct cursor *cursor, uint8_t *offset_size)
{
    uint64_t length = cursor_u32(cursor);

    *offset_size = length == UINT32_MAX ? 8 : 4;
    return length == UINT32_MAX ? cursor_u64(cursor) : length;
}

static struct error *read_header(struct unit *unit)
{
    struct cursor header = cursor_at(unit->bytes, 0, unit_is_big_endian(unit));
    struct form_sizes *sizes = &unit->sizes;
    unsigned type = unit->section == DEBUG_TYPES ? DW_UT_type : DW_UT_compile;

    read_initial_length(&header, &sizes->offset_size);
    uint16_t version = cursor_u16(&header);
    if (version < 2 || version > 5)
        return error_with_cure(error_new(ERROR_INPUT, "DWARF version %u is unsupported", version),
                               "if the file is not damaged, build it with -gdwarf-5");
    sizes->version = (uint8_t)version;
    if (version == 5) {
        type = cursor_u8(&header);
        sizes->address_size = cursor_u8(&header);
    }
    unit->abbrev_offset = cursor_unsigned(&header, sizes->offset_size);
    if (version < 5)
        sizes->address_size = cursor_u8(&header);

    if (type >= DW_UT_lo_user)
        return error_with_cure(error_new(ERROR_INPUT, "units of type 0x%x are unsupported", type),
                               "if the file is not damaged, build it with -gdwarf-4");
    unit->is_type_unit = type == DW_UT_type || type == DW_UT_split_type;
    unit->has_signature = type != DW_UT_compile && type != DW_UT_partial;
    if (unit->has_signature)
        unit->signature = cursor_u64(&header);
    if (unit->is_type_unit)
        unit->type_offset = cursor_unsigned(&header, sizes->offset_size);
    unit->header_size = (uint32_t)cursor_offset(&header);

    if (header.failed || type < DW_UT_compile || type > DW_UT_split_type ||
        !is_power_of_two(sizes->address_size) || sizes->address_size < 2 ||
        sizes->address_size > 8 || unit->type_offset >= unit->bytes.size ||
        (version == 5 && unit->section == DEBUG_TYPES))
        return error_damaged("its header is invalid");
    if (unit->bytes.size > UINT32_MAX)
        return error_new(ERROR_INPUT, "units of more than 4 GiB are not read");
    return NULL;
}

static struct error *await_bytes(struct source *source, enum debug_section_id section,
                                 uint64_t wanted, uint64_t *ready)
{
    struct error *error =
        *ready < wanted ? debug_sections_await(&source->sections, section, wanted, ready) : NULL;

    source->is_untrusted |= error != NULL;
    return error;
}

static void add_unit(struct source *source, const struct unit *found)
{
    struct unit *unit = arena_copy(&source->arena, found, sizeof *found);

    VECTOR_PUSH(&source->units, unit);
    source->info_unit_count += unit->section == DEBUG_INFO;
    if (unit->is_type_unit && !map_has(&source->by_signature, unit->signature))
        map_put(&source->by_signature, unit->signature, unit);
}

// Adds the units that start before `limit`, and moves `*position` past them.
static struct error *find_units(struct source *source, enum debug_section_id section,
                                uint64_t *position, uint64_t limit)
{
    struct bytes bytes = source->sections.of[section];
    struct cursor cursor = cursor_at(bytes, *position, source->image->target.big_endian);
    uint64_t ready = 0;

    while (cursor_left(&cursor) >= 4 && cursor_offset(&cursor) < limit) {
        struct unit unit = {.source = source, .section = section, .offset = cursor_offset(&cursor)};

        PASS(await_bytes(source, section, unit.offset + MAX_LENGTH_FIELD_SIZE, &ready));
        uint64_t length = read_initial_length(&cursor, &unit.sizes.offset_size);
        if (length == 0 && !cursor.failed) // a linker's padding
            continue;
        cursor_skip(&cursor, length);
        PASS(await_bytes(source, section, cursor_offset(&cursor), &ready));
        unit.bytes = bytes_slice(bytes, unit.offset, cursor_offset(&cursor) - unit.offset);
        TRY(cursor.failed ? error_damaged("it is truncated") : read_header(&unit),
            "the unit at %s+0x%" PRIx64, debug_section_name(section), unit.offset);
        if (unit.bytes.size > unit.header_size)
            add_unit(source, &unit);
    }
    *position = cursor_left(&cursor) >= 4 ? cursor_offset(&cursor) : bytes.size;
    return NULL;
}

// Whatever ended the search, only the end of the stream tells whether it was sound.
static void finish_finding(struct source *source, struct error *error)
{
    uint64_t ready = 0;
    uint64_t position = 0;
    struct error *cause = await_bytes(source, DEBUG_INFO, UINT64_MAX, &ready);

    if (cause) {
        error_free(error);
        error = cause;
    }
    error = error ? error : find_units(source, DEBUG_TYPES, &position, UINT64_MAX);
    source->failure = error ? error : package_apply_indices(source);
    source->is_whole = true;
}

static void find_units_before(struct source *source, uint64_t limit)
{
    struct error *error = find_units(source, DEBUG_INFO, &source->found_until, limit);

    if (error || source->found_until == source->sections.of[DEBUG_INFO].size)
        finish_finding(source, error);
}

// Batches double, but from a stream they take no more than is there, or soon will be.
void source_find_more_units(struct source *source)
{
    uint64_t limit = 2 * source->found_until + FIRST_BATCH;

    if (source->sections.stream) {
        uint64_t ready = inflate_stream_wait(source->sections.stream, 0);

        source->has_caught_up = ready < MIN(source->found_until + 2 * (uint64_t)STREAM_BATCH,
                                            source->sections.of[DEBUG_INFO].size);
        limit = MIN(limit, MAX(source->found_until + STREAM_BATCH, ready));
    } else if (!source->is_whole) {
        struct bytes section = source->sections.of[DEBUG_INFO];

        limit = MIN(MIN(limit, source->found_until + MAX_MAPPED_BATCH), section.size);
        file_map_pages(bytes_slice(section, source->found_until, limit - source->found_until),
                       source->threads);
    }
    if (!source->is_whole)
        find_units_before(source, limit);
}

void source_find_all_units(struct source *source)
{
    if (source->is_whole)
        return;
    pthread_mutex_lock(&source->lock);
    if (!source->is_whole)
        find_units_before(source, UINT64_MAX);
    pthread_mutex_unlock(&source->lock);
}

struct error *source_open(const struct image *image, enum debug_flavor flavor, uint64_t salt,
                          unsigned threads, struct source **result)
{
    AUTO(source_close) struct source *source = xmalloc(sizeof *source);

    *source = (struct source){
        .image = image, .flavor = flavor, .salt = hash_mix(salt, 0), .threads = threads};
    pthread_mutex_init(&source->lock, NULL);
    PASS(debug_sections_load(image, flavor, threads, &source->sections));
    if (flavor == FLAVOR_PLAIN && source->sections.of[DEBUG_INFO].size >= MIN_BATCHED_SECTION_SIZE)
        source_find_more_units(source);
    else
        source_find_all_units(source);
    PASS(TAKE(source->failure));
    *result = TAKE(source);
    return NULL;
}

void source_close(struct source *source)
{
    debug_sections_free(&source->sections);
    VECTOR_EACH (unit, &source->units)
        name_filter_free(&(*unit)->defined_names);
    VECTOR_FREE(&source->units);
    VECTOR_EACH (buffer, &source->spare_abbrevs)
        free((void *)buffer->data);
    VECTOR_FREE(&source->spare_abbrevs);
    map_free(&source->by_signature);
    map_free(&source->by_line_table);
    arena_free(&source->arena);
    error_free(source->failure);
    pthread_mutex_destroy(&source->lock);
    free(source);
}

static int compare_offset_with_unit(const void *key, const void *element)
{
    uint64_t offset = *(const uint64_t *)key;
    const struct unit *unit = *(struct unit *const *)element;

    return offset < unit->offset ? -1 : offset - unit->offset >= unit->bytes.size;
}

static struct die_place place_in_section(struct source *source, uint64_t offset)
{
    if (source)
        source_find_all_units(source);
    if (!source || source->info_unit_count == 0)
        return (struct die_place){0};

    struct unit **unit = bsearch(&offset, source->units.items, source->info_unit_count,
                                 sizeof(struct unit *), compare_offset_with_unit);
    return unit ? (struct die_place){*unit, offset - (*unit)->offset} : (struct die_place){0};
}

struct die_place unit_follow(const struct unit *unit, struct form_value reference)
{
    struct unit *type_unit;

    switch (reference.class) {
    case CLASS_UNIT_REFERENCE:
        return (struct die_place){(struct unit *)unit, reference.number};
    case CLASS_SECTION_REFERENCE:
        return place_in_section(unit->source, reference.number);
    case CLASS_SHARED_REFERENCE:
        return place_in_section(unit->source->shared, reference.number);
    case CLASS_SIGNATURE:
        source_find_all_units(unit->source);
        type_unit = map_get(&unit->source->by_signature, reference.number);
        return (struct die_place){type_unit, type_unit ? type_unit->type_offset : 0};
    default:
        return (struct die_place){0};
    }
}

uint64_t die_identity(const struct unit *unit, uint64_t offset)
{
    return hash_mix(unit->source->salt + unit->section, unit->offset + offset);
}
