// Mach-O objects, executables and the files inside dSYM bundles. References between their debug
// sections are plain offsets, so nothing needs relocating.
#include "binary/image.h"

#include "base/cursor.h"
#include "base/text.h"
#include "binary/debug_map.h"

enum {
    FILE_IS_OBJECT = 1,
    COMMAND_SEGMENT = 0x1,
    COMMAND_SYMBOLS = 0x2,
    COMMAND_SEGMENT_64 = 0x19,
    COMMAND_UUID = 0x1b,
    COMMAND_HEADER_SIZE = 8,
    NAME_SIZE = 16,
    UUID_SIZE = 16,
    SECTION_TYPE_MASK = 0xff,
    SECTION_ZERO_FILL = 0x1,
    SECTION_HUGE_ZERO_FILL = 0xc,
    SECTION_THREAD_ZERO_FILL = 0x12,
    SYMBOL_IS_STAB = 0xe0,
    SYMBOL_TYPE_MASK = 0x0e,
    SYMBOL_IN_SECTION = 0x0e,
    SYMBOL_IS_EXTERNAL = 0x01,
    STAB_FUNCTION = 0x24, // N_FUN
    STAB_OBJECT = 0x66,   // N_OSO
};

struct mach_o_state {
    unsigned word;
    struct bytes symbols, strings;
};

static bool is_magic(struct bytes bytes, bool big_endian)
{
    struct cursor cursor = cursor_at(bytes, 0, big_endian);

    return (cursor_u32(&cursor) | 1) == 0xfeedfacf;
}

bool mach_o_recognize(struct bytes bytes)
{
    return is_magic(bytes, false) || is_magic(bytes, true);
}

static enum machine find_machine(uint32_t cpu)
{
    bool has_64_bit_registers = cpu >> 24 != 0;

    switch (cpu & 0xffffff) {
    case 7:
        return has_64_bit_registers ? MACHINE_X86_64 : MACHINE_I386;
    case 12:
        return has_64_bit_registers ? MACHINE_AARCH64 : MACHINE_ARM;
    default:
        return MACHINE_UNKNOWN;
    }
}

static struct error *read_section(struct image *image, struct cursor *command, bool is_stored)
{
    const struct mach_o_state *state = image->format_state;
    struct bytes name = cursor_bytes(command, NAME_SIZE);
    struct bytes segment = cursor_bytes(command, NAME_SIZE);
    struct section section = {.is_in_memory = !bytes_start_with(segment, "__DWARF", 8)};

    section.address = cursor_unsigned(command, state->word);
    section.size = cursor_unsigned(command, state->word);
    uint32_t offset = cursor_u32(command);
    cursor_skip(command, 12);
    uint32_t type = cursor_u32(command) & SECTION_TYPE_MASK;
    cursor_skip(command, state->word + 4);
    if (command->failed)
        return error_damaged("a segment's section list is truncated");

    section.name = arena_strndup(&image->arena, (const char *)name.data, NAME_SIZE);
    is_stored = is_stored && offset && type != SECTION_ZERO_FILL &&
                type != SECTION_HUGE_ZERO_FILL && type != SECTION_THREAD_ZERO_FILL;
    return image_add_section(image, section, offset, is_stored ? section.size : 0);
}

static struct error *read_segment(struct image *image, struct cursor *command)
{
    const struct mach_o_state *state = image->format_state;

    cursor_skip(command, NAME_SIZE + 3 * state->word);
    bool is_stored = cursor_unsigned(command, state->word) != 0; // a dSYM keeps only the headers
    cursor_skip(command, 8);
    uint32_t count = cursor_u32(command);
    cursor_skip(command, 4);
    for (uint32_t i = 0; i < count; i++)
        PASS(read_section(image, command, is_stored));
    return NULL;
}

static struct error *read_command(struct image *image, uint32_t type, struct cursor *command)
{
    struct mach_o_state *state = image->format_state;

    if (type == COMMAND_SEGMENT || type == COMMAND_SEGMENT_64)
        return read_segment(image, command);
    if (type == COMMAND_UUID)
        image->build_id = cursor_bytes(command, UUID_SIZE);
    if (type == COMMAND_SYMBOLS) {
        uint64_t symbols = cursor_u32(command);
        uint64_t count = cursor_u32(command);
        uint64_t strings = cursor_u32(command);

        state->symbols = bytes_slice(image->bytes, symbols, count * (8 + state->word));
        state->strings = bytes_slice(image->bytes, strings, cursor_u32(command));
        if (!state->symbols.data || !state->strings.data)
            return error_damaged("truncated: the symbol table lies past the end of the file");
    }
    return NULL;
}

static struct error *mach_o_read_headers(struct image *image)
{
    struct mach_o_state *state = ARENA_NEW(&image->arena, struct mach_o_state);
    bool big_endian = is_magic(image->bytes, true);
    struct cursor header = cursor_at(image->bytes, 0, big_endian);

    image->format_state = state;
    state->word = cursor_u32(&header) & 1 ? 8 : 4;
    image->target = (struct target){find_machine(cursor_u32(&header)), PLATFORM_DARWIN, state->word,
                                    big_endian};
    cursor_skip(&header, 4);
    image->is_relocatable = cursor_u32(&header) == FILE_IS_OBJECT;
    uint32_t count = cursor_u32(&header);
    cursor_skip(&header, 4 + state->word);

    for (uint32_t i = 0; i < count && !header.failed; i++) {
        uint32_t type = cursor_u32(&header);
        uint64_t size = cursor_u32(&header);
        struct cursor command =
            cursor_at(cursor_bytes(&header, size - COMMAND_HEADER_SIZE), 0, big_endian);

        PASS(read_command(image, type, &command));
    }
    return header.failed ? error_damaged("the Mach-O load commands are truncated") : NULL;
}

struct table_entry {
    const char *name; // or NULL
    uint8_t type;
    uint64_t value;
};

static struct cursor symbol_table(const struct image *image)
{
    const struct mach_o_state *state = image->format_state;

    return cursor_at(state->symbols, 0, image->target.big_endian);
}

static bool next_entry(const struct image *image, struct cursor *table, struct table_entry *entry)
{
    const struct mach_o_state *state = image->format_state;

    entry->name = bytes_string(state->strings, cursor_u32(table));
    entry->type = cursor_u8(table);
    cursor_skip(table, 3);
    entry->value = cursor_unsigned(table, state->word);
    return !table->failed;
}

static const char *source_name(const struct table_entry *entry)
{
    return entry->name ? after_prefix(entry->name, "_") : NULL;
}

static void mach_o_read_symbols(struct image *image, symbol_list *symbols)
{
    struct table_entry entry;

    for (struct cursor table = symbol_table(image); next_entry(image, &table, &entry);) {
        struct symbol added = {
            .name = source_name(&entry),
            .address = entry.value,
            .is_defined = (entry.type & SYMBOL_TYPE_MASK) == SYMBOL_IN_SECTION,
            .is_local = !(entry.type & SYMBOL_IS_EXTERNAL),
        };

        if (added.name && !(entry.type & SYMBOL_IS_STAB))
            VECTOR_PUSH(symbols, added);
    }
}

static bool names_object(const struct table_entry *entry)
{
    return entry->type == STAB_OBJECT && entry->name && *entry->name;
}

bool image_has_debug_map(const struct image *image)
{
    struct table_entry entry;

    if (image->format != &mach_o_format)
        return false;
    for (struct cursor table = symbol_table(image); next_entry(image, &table, &entry);)
        if (names_object(&entry))
            return true;
    return false;
}

void debug_map_read(const struct image *image, debug_map *map)
{
    struct table_entry entry;

    for (struct cursor table = symbol_table(image); next_entry(image, &table, &entry);)
        if (names_object(&entry))
            VECTOR_PUSH(map, (struct mapped_object){entry.name, entry.value, {0}});
        else if (entry.type == STAB_FUNCTION && source_name(&entry) && map->count)
            VECTOR_PUSH(&VECTOR_LAST(map)->functions, source_name(&entry));
}

void debug_map_free(debug_map *map)
{
    VECTOR_EACH (object, map)
        VECTOR_FREE(&object->functions);
    VECTOR_FREE(map);
}

const struct image_format mach_o_format = {
    "Mach-O", mach_o_read_headers, mach_o_read_symbols, NULL, NULL,
};
