// COFF objects and PE images, as MSVC, MinGW and clang write them.
#include "binary/coff.h"

#include "base/cursor.h"
#include "base/text.h"

enum {
    PE_HEADER_POINTER = 0x3c,
    SECTION_HEADER_SIZE = 40,
    NAME_SIZE = 8,
    RELOCATION_SIZE = 10,
    DEBUG_ENTRY_SIZE = 28,
    DEBUG_DIRECTORY_INDEX = 6,
    DEBUG_TYPE_CODEVIEW = 2,
    OPTIONAL_HEADER_64_BIT = 0x20b,
    SECTION_IS_UNINITIALIZED = 0x80,
    SECTION_HAS_MANY_RELOCATIONS = 0x01000000,
    SECTION_IS_DISCARDABLE = 0x02000000,
    CLASS_EXTERNAL = 2,
    CLASS_STATIC = 3,
};

static const struct coff_machine {
    uint16_t number;
    enum machine machine;
    unsigned pointer_size;
    uint16_t pointer_relocation, section_offset_relocation;
} machines[] = {
    {0x8664, MACHINE_X86_64, 8, 1, 11},  {0x014c, MACHINE_I386, 4, 6, 11},
    {0xaa64, MACHINE_AARCH64, 8, 14, 8}, {0xa641, MACHINE_AARCH64, 8, 14, 8}, // Arm64EC
    {0x01c4, MACHINE_ARM, 4, 1, 15},
};

struct coff_state {
    const struct coff_machine *machine;
    uint64_t image_base;
    uint64_t section_table;
    uint32_t section_count;
    bool is_big; // "bigobj": 32-bit section numbers
    struct bytes symbols, strings;
};

struct coff_symbol {
    struct bytes name_field;
    uint32_t value, section;
    uint8_t storage_class, auxiliary_count;
};

static const struct coff_machine *find_machine(uint16_t number)
{
    for (size_t i = 0; i < ARRAY_LENGTH(machines); i++)
        if (machines[i].number == number)
            return &machines[i];
    return NULL;
}

bool coff_set_machine(struct target *target, uint16_t number)
{
    const struct coff_machine *found = find_machine(number);

    if (found) {
        target->machine = found->machine;
        target->pointer_size = found->pointer_size;
    }
    return found != NULL;
}

static bool is_big_object(struct bytes bytes)
{
    return bytes_start_with(bytes, "\0\0\xff\xff\2\0", 6) &&
           bytes_start_with(bytes_slice(bytes, 12, 4), "\xc7\xa1\xba\xd1", 4);
}

// Under /GL, MSVC writes its intermediate code behind a header with a class id of its own.
static bool is_intermediate_code(struct bytes bytes)
{
    return bytes_start_with(bytes, "\0\0\xff\xff", 4) &&
           bytes_start_with(bytes_slice(bytes, 12, 4), "\x38\xfe\xb3\x0c", 4);
}

// Where the COFF header of a PE image starts, or 0.
static uint64_t find_pe_header(struct bytes bytes)
{
    struct cursor pointer = cursor_at(bytes, PE_HEADER_POINTER, false);
    uint64_t signature = cursor_u32(&pointer);

    if (!bytes_start_with(bytes, "MZ", 2) ||
        !bytes_start_with(bytes_slice(bytes, signature, 4), "PE\0\0", 4))
        return 0;
    return signature + 4;
}

// An object has no magic number: only a machine, and an optional header of size 0.
bool coff_recognize(struct bytes bytes)
{
    struct cursor machine = cursor_at(bytes, 0, false);

    return find_pe_header(bytes) || is_big_object(bytes) || is_intermediate_code(bytes) ||
           (find_machine(cursor_u16(&machine)) &&
            bytes_start_with(bytes_slice(bytes, 16, 2), "\0\0", 2));
}

static unsigned symbol_size(const struct coff_state *state)
{
    return state->is_big ? 20 : 18;
}

static bool read_symbol(const struct coff_state *state, uint64_t index, struct coff_symbol *symbol)
{
    struct cursor cursor = cursor_at(state->symbols, index * symbol_size(state), false);

    symbol->name_field = cursor_bytes(&cursor, NAME_SIZE);
    symbol->value = cursor_u32(&cursor);
    symbol->section = (uint32_t)cursor_unsigned(&cursor, state->is_big ? 4 : 2);
    if (symbol->section > state->section_count)
        symbol->section = 0;
    cursor_skip(&cursor, 2);
    symbol->storage_class = cursor_u8(&cursor);
    symbol->auxiliary_count = cursor_u8(&cursor);
    return !cursor.failed;
}

// Names of up to eight bytes stand in place and need not end in a NUL. They are copied into
// `arena`, or given up as NULL without one.
static const char *symbol_name(const struct coff_state *state, const struct coff_symbol *symbol,
                               struct arena *arena)
{
    const uint8_t *field = symbol->name_field.data;
    const char *name = NULL;

    if (load_unsigned(field, 4, false) == 0)
        name = bytes_string(state->strings, load_unsigned(field + 4, 4, false));
    else if (arena)
        name = arena_strndup(arena, (const char *)field, NAME_SIZE);
    return name && *name == '_' && state->machine->machine == MACHINE_I386 ? name + 1 : name;
}

// A long name is "/" and a decimal offset in the string table, or "//" and one in base 64.
static const char *section_name(struct image *image, struct bytes field)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const struct coff_state *state = image->format_state;
    const char *name = arena_strndup(&image->arena, (const char *)field.data, NAME_SIZE);
    uint64_t offset = 0;

    if (name[0] != '/')
        return name;
    if (name[1] != '/')
        offset = strtoull(name + 1, NULL, 10);
    else
        for (const char *next = name + 2; *next && strchr(digits, *next); next++)
            offset = offset * 64 + (uint64_t)(strchr(digits, *next) - digits);
    return bytes_string(state->strings, offset);
}

static struct cursor section_header(const struct image *image, uint32_t index)
{
    const struct coff_state *state = image->format_state;

    return cursor_at(image->bytes,
                     state->section_table + (uint64_t)(index - 1) * SECTION_HEADER_SIZE, false);
}

static struct error *read_section(struct image *image, uint32_t index)
{
    const struct coff_state *state = image->format_state;
    struct cursor header = section_header(image, index);
    struct bytes name = cursor_bytes(&header, NAME_SIZE);
    uint32_t memory_size = cursor_u32(&header);
    uint32_t address = cursor_u32(&header);
    uint32_t file_size = cursor_u32(&header);
    uint32_t file_offset = cursor_u32(&header);
    cursor_skip(&header, 12);
    uint32_t flags = cursor_u32(&header);

    if (header.failed)
        return error_damaged("truncated: the section table lies past the end of the file");
    struct section section = {
        .name = section_name(image, name),
        .address =
            image->is_relocatable ? unlinked_section_address(index) : state->image_base + address,
        .size = image->is_relocatable || !memory_size ? file_size : memory_size,
        .is_in_memory = !(flags & SECTION_IS_DISCARDABLE),
    };
    if (!section.name)
        return error_damaged("truncated: the name of section %u is missing", index);

    bool is_stored = file_offset && !(flags & SECTION_IS_UNINITIALIZED);
    return image_add_section(image, section, file_offset,
                             is_stored ? MIN(file_size, section.size) : 0);
}

struct bytes guid_as_printed(struct bytes stored, struct arena *arena)
{
    static const uint8_t order[GUID_SIZE] = {3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15};

    if (stored.size != GUID_SIZE)
        return (struct bytes){0};

    uint8_t *printed = arena_alloc(arena, GUID_SIZE);
    for (size_t i = 0; i < GUID_SIZE; i++)
        printed[i] = stored.data[order[i]];
    return (struct bytes){printed, GUID_SIZE};
}

static void read_codeview_record(struct image *image, struct bytes record)
{
    struct cursor cursor = cursor_at(record, 4, false);
    struct bytes guid = cursor_bytes(&cursor, GUID_SIZE);
    uint32_t age = cursor_u32(&cursor);
    const char *path = cursor_string(&cursor);

    if (cursor.failed || !bytes_start_with(record, "RSDS", 4))
        return;
    image->build_id = guid_as_printed(guid, &image->arena);
    image->pdb_age = age;
    image->pdb_path = *path ? path : NULL;
}

static void read_debug_directory(struct image *image, uint64_t address, uint32_t size)
{
    VECTOR_EACH (section, &image->sections) {
        struct bytes entries = bytes_slice(section->bytes, address - section->address, size);

        for (uint64_t at = 0; at + DEBUG_ENTRY_SIZE <= entries.size; at += DEBUG_ENTRY_SIZE) {
            const uint8_t *entry = entries.data + at;

            if (load_unsigned(entry + 12, 4, false) == DEBUG_TYPE_CODEVIEW)
                read_codeview_record(image,
                                     bytes_slice(image->bytes, load_unsigned(entry + 24, 4, false),
                                                 load_unsigned(entry + 16, 4, false)));
        }
    }
}

static struct error *find_symbols(struct image *image, uint64_t offset, uint64_t count)
{
    struct coff_state *state = image->format_state;
    uint64_t strings = offset + count * symbol_size(state);
    struct cursor length = cursor_at(image->bytes, strings, false);

    if (offset == 0)
        return NULL;
    state->symbols = bytes_slice(image->bytes, offset, strings - offset);
    state->strings = bytes_slice(image->bytes, strings, cursor_u32(&length));
    if (!state->symbols.data || !state->strings.data)
        return error_damaged("truncated: the symbol table lies past the end of the file");
    return NULL;
}

bool coff_has_codeview(const struct image *image)
{
    return image->format == &coff_format && image->is_relocatable &&
           (image_find_section(image, ".debug$T") || image_find_section(image, ".debug$P"));
}

// Nothing in the headers tells the two C++ ABIs apart, but only Microsoft's names start with '?'.
// Where there are no such names, CodeView in place of DWARF is the sign.
static bool uses_microsoft_abi(const struct image *image)
{
    const struct coff_state *state = image->format_state;
    bool has_codeview = coff_has_codeview(image) || (image->pdb_path && !state->symbols.size);
    struct coff_symbol symbol;

    if (has_codeview && !image_find_section(image, ".debug_info") &&
        !image_find_section(image, ".gnu_debuglink"))
        return true;
    for (uint64_t i = 0; read_symbol(state, i, &symbol); i += 1U + symbol.auxiliary_count) {
        const char *long_name = symbol_name(state, &symbol, NULL);

        if ((long_name ? long_name[0] : (char)symbol.name_field.data[0]) == '?')
            return true;
    }
    return false;
}

static struct error *read_file_header(struct image *image, struct bytes *optional_header)
{
    struct coff_state *state = image->format_state;
    uint64_t start = find_pe_header(image->bytes);
    struct cursor header = cursor_at(image->bytes, state->is_big ? 6 : start, false);
    uint16_t machine = cursor_u16(&header);

    cursor_skip(&header, state->is_big ? 36 : 0);
    state->section_count = (uint32_t)cursor_unsigned(&header, state->is_big ? 4 : 2);
    cursor_skip(&header, state->is_big ? 0 : 4);
    uint32_t symbols = cursor_u32(&header);
    uint32_t symbol_count = cursor_u32(&header);
    if (!state->is_big) {
        uint16_t optional_size = cursor_u16(&header);
        cursor_skip(&header, 2);
        *optional_header = cursor_bytes(&header, optional_size);
    }
    state->section_table = cursor_offset(&header);
    state->machine = find_machine(machine);
    image->is_relocatable = start == 0;
    if (header.failed)
        return error_damaged("the COFF header is truncated");
    if (!state->machine)
        return error_new(ERROR_INPUT, "is a PE or COFF file for unknown machine 0x%04x", machine);
    return find_symbols(image, symbols, symbol_count);
}

static struct error *coff_read_headers(struct image *image)
{
    struct coff_state *state = ARENA_NEW(&image->arena, struct coff_state);
    struct bytes optional = {0};

    image->format_state = state;
    if (is_intermediate_code(image->bytes))
        return error_with_cure(
            error_new(ERROR_NOTHING,
                      "was compiled with /GL, and holds no types until it is linked"),
            "pass the linked program or its PDB, or compile without /GL");
    state->is_big = is_big_object(image->bytes);
    PASS(read_file_header(image, &optional));
    image->target = (struct target){
        .machine = state->machine->machine,
        .pointer_size = state->machine->pointer_size,
    };

    struct cursor field = cursor_at(optional, 0, false);
    bool is_64_bit = cursor_u16(&field) == OPTIONAL_HEADER_64_BIT;
    field = cursor_at(optional, is_64_bit ? 24 : 28, false);
    state->image_base = cursor_unsigned(&field, is_64_bit ? 8 : 4);
    for (uint32_t i = 1; i <= state->section_count; i++)
        PASS(read_section(image, i));

    field = cursor_at(optional, (is_64_bit ? 112 : 96) + 8 * DEBUG_DIRECTORY_INDEX, false);
    uint64_t directory = state->image_base + cursor_u32(&field);
    read_debug_directory(image, directory, cursor_u32(&field));
    image->target.platform = uses_microsoft_abi(image) ? PLATFORM_MSVC : PLATFORM_MINGW;
    return NULL;
}

static void coff_read_symbols(struct image *image, symbol_list *symbols)
{
    const struct coff_state *state = image->format_state;
    struct coff_symbol symbol;

    for (uint64_t i = 0; read_symbol(state, i, &symbol); i += 1U + symbol.auxiliary_count) {
        struct symbol added = {
            .name = symbol_name(state, &symbol, &image->arena),
            .address = image->sections.items[symbol.section].address + symbol.value,
            .is_defined = symbol.section != 0,
            .is_local = symbol.storage_class == CLASS_STATIC,
        };

        if (added.name && added.name[0] != '.' &&
            (added.is_local || symbol.storage_class == CLASS_EXTERNAL))
            VECTOR_PUSH(symbols, added);
    }
}

static struct bytes relocation_table(const struct image *image, uint32_t section)
{
    struct cursor header = section_header(image, section);

    cursor_skip(&header, 24);
    uint64_t offset = cursor_u32(&header);
    cursor_skip(&header, 4);
    uint64_t count = cursor_u16(&header);
    cursor_skip(&header, 2);
    if (cursor_u32(&header) & SECTION_HAS_MANY_RELOCATIONS) {
        // The first entry holds the real count, itself included.
        struct cursor first = cursor_at(image->bytes, offset, false);
        count = cursor_u32(&first) - 1U;
        offset += RELOCATION_SIZE;
    }
    return bytes_slice(image->bytes, offset, count * RELOCATION_SIZE);
}

static struct error *coff_visit_relocations(const struct image *image, uint32_t section,
                                            relocation_visitor *visit, void *context)
{
    const struct coff_state *state = image->format_state;
    struct bytes table = relocation_table(image, section);

    if (!image->is_relocatable)
        return NULL;
    if (!table.data)
        return error_damaged("truncated: relocations lie past the end of the file");
    for (struct cursor cursor = cursor_at(table, 0, false); cursor_left(&cursor) > 0;) {
        struct relocation relocation = {.offset = cursor_u32(&cursor), .addend_is_in_place = true};
        struct coff_symbol symbol;

        if (!read_symbol(state, cursor_u32(&cursor), &symbol))
            return error_damaged("a relocation names no symbol");
        relocation.number = cursor_u16(&cursor);
        if (relocation.number == state->machine->section_offset_relocation)
            relocation.type = (struct relocation_type){RELOCATION_ABSOLUTE, 4};
        else if (relocation.number == state->machine->pointer_relocation)
            relocation.type =
                (struct relocation_type){RELOCATION_ABSOLUTE, image->target.pointer_size};
        relocation.target_section = symbol.section;
        relocation.target_offset = symbol.value;
        if (symbol.section == 0)
            relocation.target_name = symbol_name(state, &symbol, NULL);
        PASS(visit(context, &relocation));
    }
    return NULL;
}

const struct image_format coff_format = {
    "PE/COFF", coff_read_headers, coff_read_symbols, coff_visit_relocations, NULL,
};
