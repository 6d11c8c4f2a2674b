// Mach-O objects, executables and the files inside dSYM bundles. References between their debug
// sections are plain offsets, so nothing needs relocating.
#include "binary/image.h"

#include "base/cursor.h"
#include "base/text.h"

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

static void mach_o_read_symbols(struct image *image, symbol_list *symbols)
{
    const struct mach_o_state *state = image->format_state;
    struct cursor cursor = cursor_at(state->symbols, 0, image->target.big_endian);

    while (cursor_left(&cursor) > 0) {
        const char *name = bytes_string(state->strings, cursor_u32(&cursor));
        uint8_t type = cursor_u8(&cursor);
        cursor_skip(&cursor, 3);
        struct symbol added = {
            .name = name ? after_prefix(name, "_") : NULL,
            .address = cursor_unsigned(&cursor, state->word),
            .is_defined = (type & SYMBOL_TYPE_MASK) == SYMBOL_IN_SECTION,
            .is_local = !(type & SYMBOL_IS_EXTERNAL),
        };

        if (added.name && !(type & SYMBOL_IS_STAB))
            VECTOR_PUSH(symbols, added);
    }
}

const struct image_format mach_o_format = {
    "Mach-O", mach_o_read_headers, mach_o_read_symbols, NULL, NULL,
};
