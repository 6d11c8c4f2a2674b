// ELF, through libelf. Section bytes are taken straight from the file, so that nothing is copied
// and zstd works with a libelf that does not know it.
#include "binary/image.h"

#include "base/cursor.h"
#include "base/text.h"
#include "binary/elf_relocations.h"
#include "binary/notes.h"

#include <gelf.h>
#include <pthread.h>

enum {
    COMPRESSED_WITH_ZLIB = 1,
    COMPRESSED_WITH_ZSTD = 2,
    UNPLACED_SYMBOL = 0,
};

struct elf_state {
    Elf *elf;
    bool is_64_bit;
    VECTOR(uint32_t) symbol_tables;
    VECTOR(uint32_t) dynamic_relocations;
    uint32_t extended_indices; // the section that holds section numbers above 65,279
};

struct symbol_table {
    const struct elf_state *state;
    Elf_Data *symbols, *extended_indices;
    size_t names;
    size_t count;
};

static struct error *libelf_error(const char *what)
{
    return error_damaged("cannot read %s: %s", what, elf_errmsg(-1));
}

static struct error *read_compression_header(const struct image *image, struct section *section)
{
    const struct elf_state *state = image->format_state;
    struct cursor header = cursor_at(section->bytes, 0, image->target.big_endian);
    unsigned word = state->is_64_bit ? 8 : 4;
    uint32_t method = cursor_u32(&header);

    cursor_skip(&header, word - 4);
    section->size = cursor_unsigned(&header, word);
    cursor_skip(&header, word);
    if (header.failed)
        return error_damaged("section '%s' is too short to be compressed", section->name);
    if (method != COMPRESSED_WITH_ZLIB && method != COMPRESSED_WITH_ZSTD)
        return error_with_cure(
            error_new(ERROR_INPUT, "section '%s' is compressed in an unsupported way (type %u)",
                      section->name, (unsigned)method),
            "build it with -gz=zlib, or without compression");
    section->compression = method == COMPRESSED_WITH_ZLIB ? COMPRESSION_ZLIB : COMPRESSION_ZSTD;
    section->bytes = cursor_bytes(&header, cursor_left(&header));
    return NULL;
}

static void read_build_id(struct image *image, struct bytes notes, uint64_t align)
{
    if (!image->build_id.size)
        image->build_id = notes_find_build_id(cursor_at(notes, 0, image->target.big_endian), align);
}

static struct error *read_section(struct image *image, const GElf_Shdr *header, size_t names)
{
    struct elf_state *state = image->format_state;
    uint32_t index = (uint32_t)image->sections.count;
    struct section section = {
        .name = elf_strptr(state->elf, names, header->sh_name),
        .address = image->is_relocatable ? unlinked_section_address(index) : header->sh_addr,
        .size = header->sh_size,
        .is_in_memory = (header->sh_flags & SHF_ALLOC) && !(header->sh_flags & SHF_TLS),
    };

    if (!section.name)
        return libelf_error("a section's name");
    PASS(image_add_section(image, section, header->sh_offset,
                           header->sh_type == SHT_NOBITS ? 0 : header->sh_size));

    struct section *added = VECTOR_LAST(&image->sections);
    bool holds_relocations =
        elf_table_encoding(header->sh_type, header->sh_flags, section.name) != TABLE_NONE;
    if ((header->sh_flags & SHF_COMPRESSED) && added->bytes.size)
        return read_compression_header(image, added);
    if (header->sh_type == SHT_NOTE)
        read_build_id(image, added->bytes, header->sh_addralign);
    else if (header->sh_type == SHT_SYMTAB || header->sh_type == SHT_DYNSYM)
        VECTOR_PUSH(&state->symbol_tables, index);
    else if (header->sh_type == SHT_SYMTAB_SHNDX)
        state->extended_indices = index;
    else if (holds_relocations && !image->is_relocatable && section.is_in_memory)
        VECTOR_PUSH(&state->dynamic_relocations, index);
    return NULL;
}

static bool section_header(const struct elf_state *state, size_t index, GElf_Shdr *header)
{
    return gelf_getshdr(elf_getscn(state->elf, index), header) != NULL;
}

// Only unlinked objects are relocated. A linked kernel keeps a .rela.debug_info that has already
// been applied.
static struct error *link_relocations(struct image *image)
{
    GElf_Shdr header;

    for (uint32_t i = 1; image->is_relocatable && i < image->sections.count; i++) {
        if (!section_header(image->format_state, i, &header))
            return libelf_error("a section header");
        if (elf_table_encoding(header.sh_type, header.sh_flags, image->sections.items[i].name) ==
            TABLE_NONE)
            continue;
        if (header.sh_info >= image->sections.count)
            return error_damaged("'%s' relocates no section", image->sections.items[i].name);
        image->sections.items[header.sh_info].relocations = i;
    }
    return NULL;
}

// With its section table stripped, a binary still has its build id in a segment.
static void read_build_id_from_segments(struct image *image)
{
    const struct elf_state *state = image->format_state;
    GElf_Phdr segment;

    for (int i = 0; !image->build_id.size && gelf_getphdr(state->elf, i, &segment); i++)
        if (segment.p_type == PT_NOTE)
            read_build_id(image, bytes_slice(image->bytes, segment.p_offset, segment.p_filesz),
                          segment.p_align);
}

static void read_segments(struct image *image, const GElf_Ehdr *file_header)
{
    const struct elf_state *state = image->format_state;
    GElf_Phdr segment;

    image->segments = bytes_slice(image->bytes, file_header->e_phoff,
                                  (uint64_t)file_header->e_phnum * file_header->e_phentsize);
    for (int i = 0; image->segments.size && gelf_getphdr(state->elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD) {
            image->load_address = segment.p_vaddr - segment.p_offset;
            return;
        }
}

static struct error *read_sections(struct image *image, const GElf_Ehdr *file_header)
{
    const struct elf_state *state = image->format_state;
    uint64_t table_size = (uint64_t)MAX(file_header->e_shnum, 1) * file_header->e_shentsize;
    size_t count = 0;
    size_t names = 0;

    if (file_header->e_shoff == 0) {
        read_build_id_from_segments(image);
        return NULL;
    }
    if (!bytes_hold(image->bytes, file_header->e_shoff, table_size))
        return error_damaged("truncated: the section table lies past the end of the file");
    if (elf_getshdrnum(state->elf, &count) != 0 || elf_getshdrstrndx(state->elf, &names) != 0)
        return libelf_error("the section table");
    if (count == 0)
        return error_damaged("truncated: the section table is incomplete");
    for (size_t i = 1; i < count; i++) {
        GElf_Shdr header;

        if (!section_header(state, i, &header))
            return libelf_error("a section header");
        PASS(read_section(image, &header, names));
    }
    return link_relocations(image);
}

static pthread_once_t libelf_is_ready = PTHREAD_ONCE_INIT;

static void prepare_libelf(void)
{
    elf_version(EV_CURRENT);
}

static struct error *elf_read_headers(struct image *image)
{
    struct elf_state *state = ARENA_NEW(&image->arena, struct elf_state);
    GElf_Ehdr header;

    image->format_state = state;
    pthread_once(&libelf_is_ready, prepare_libelf);
    state->elf = elf_memory((char *)image->bytes.data, image->bytes.size);
    if (!state->elf || !gelf_getehdr(state->elf, &header))
        return error_damaged("the ELF header is truncated or invalid");
    if (header.e_type == ET_CORE)
        return error_with_cure(error_new(ERROR_INPUT, "is a core file, which holds no types"),
                               "pass the program that made it, or see 'layoutdump census'");

    state->is_64_bit = header.e_ident[EI_CLASS] == ELFCLASS64;
    image->is_relocatable = header.e_type == ET_REL;
    image->target = (struct target){
        .machine = machine_from_elf(header.e_machine),
        .platform = PLATFORM_ELF,
        .pointer_size = state->is_64_bit ? 8 : 4,
        .big_endian = header.e_ident[EI_DATA] == ELFDATA2MSB,
    };
    if (image->target.machine == MACHINE_AVR || image->target.machine == MACHINE_MSP430)
        image->target.pointer_size = 2;
    read_segments(image, &header);
    return read_sections(image, &header);
}

static Elf_Data *section_data(const struct elf_state *state, size_t index)
{
    return index ? elf_getdata(elf_getscn(state->elf, index), NULL) : NULL;
}

static struct symbol_table open_symbol_table(const struct elf_state *state, size_t index)
{
    struct symbol_table table = {.state = state, .symbols = section_data(state, index)};
    GElf_Shdr header;

    if (!table.symbols || table.symbols->d_type != ELF_T_SYM || !table.symbols->d_buf ||
        !section_header(state, index, &header))
        return table;
    table.names = header.sh_link;
    table.count =
        table.symbols->d_size / (state->is_64_bit ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym));
    if (header.sh_type == SHT_SYMTAB)
        table.extended_indices = section_data(state, state->extended_indices);
    return table;
}

static bool read_symbol(const struct symbol_table *table, size_t index, GElf_Sym *symbol,
                        uint32_t *section)
{
    Elf32_Word extended = 0;

    if (index >= table->count ||
        !gelf_getsymshndx(table->symbols, table->extended_indices, (int)index, symbol, &extended))
        return false;
    *section = symbol->st_shndx == SHN_XINDEX     ? extended
               : symbol->st_shndx < SHN_LORESERVE ? symbol->st_shndx
                                                  : UNPLACED_SYMBOL;
    return true;
}

static void add_symbols(struct image *image, const struct symbol_table *table, symbol_list *symbols)
{
    GElf_Sym symbol;
    uint32_t section;

    for (size_t i = 1; read_symbol(table, i, &symbol, &section); i++) {
        const char *name = elf_strptr(table->state->elf, table->names, symbol.st_name);
        if (!name || !*name || GELF_ST_TYPE(symbol.st_info) == STT_SECTION)
            continue;

        const char *version = strchr(name, '@');
        uint64_t base = image->is_relocatable ? unlinked_section_address(section) : 0;
        struct symbol added = {
            .name = version ? arena_strndup(&image->arena, name, (size_t)(version - name)) : name,
            .address = base + symbol.st_value,
            .size = symbol.st_size,
            .is_defined = section != UNPLACED_SYMBOL || symbol.st_shndx == SHN_COMMON,
            .is_local = GELF_ST_BIND(symbol.st_info) == STB_LOCAL,
            .is_data = GELF_ST_TYPE(symbol.st_info) == STT_OBJECT ||
                       GELF_ST_TYPE(symbol.st_info) == STT_TLS,
            .is_thread_local = GELF_ST_TYPE(symbol.st_info) == STT_TLS,
            .section = section,
        };
        VECTOR_PUSH(symbols, added);
    }
}

static void elf_read_symbols(struct image *image, symbol_list *symbols)
{
    const struct elf_state *state = image->format_state;

    VECTOR_EACH (index, &state->symbol_tables) {
        struct symbol_table table = open_symbol_table(state, *index);
        add_symbols(image, &table, symbols);
    }
}

// Turns the entries of one table that patch one section into relocations.
struct table_visit {
    const struct image *image;
    const struct section *table, *patched;
    struct symbol_table symbols;
    relocation_visitor *visit;
    void *context;
};

static struct error *visit_entry(void *context, const struct elf_entry *entry)
{
    const struct table_visit *table = context;
    const struct image *image = table->image;
    uint64_t offset = entry->offset - (image->is_relocatable ? 0 : table->patched->address);
    GElf_Sym symbol = {0};

    if (!image->is_relocatable && offset >= table->patched->size)
        return NULL;

    struct relocation relocation = {
        .offset = offset,
        .type = elf_relocation_type(image->target.machine, entry->type),
        .number = entry->type,
        .addend = entry->addend,
        .addend_is_in_place = !entry->has_addend || elf_adds_word_in_place(image->target.machine),
    };
    if (relocation.type.size == 0)
        relocation.type.size = image->target.pointer_size;
    if (entry->symbol &&
        !read_symbol(&table->symbols, entry->symbol, &symbol, &relocation.target_section))
        return error_damaged("a relocation in '%s' is invalid", table->table->name);
    relocation.target_offset = symbol.st_value;
    if (entry->symbol && symbol.st_shndx == SHN_UNDEF)
        relocation.target_name =
            elf_strptr(table->symbols.state->elf, table->symbols.names, symbol.st_name);
    return table->visit(table->context, &relocation);
}

static struct error *visit_table(const struct image *image, uint32_t table_index,
                                 const struct section *patched, relocation_visitor *visit,
                                 void *context)
{
    const struct elf_state *state = image->format_state;
    const struct section *section = &image->sections.items[table_index];
    GElf_Shdr header;

    if (!section_header(state, table_index, &header))
        return error_damaged("cannot read the relocations in '%s'", section->name);

    struct elf_table table = {elf_table_encoding(header.sh_type, header.sh_flags, section->name),
                              section->bytes, &image->target, state->is_64_bit, image->bytes.size};
    if (table.encoding == TABLE_UNSUPPORTED || section->compression != COMPRESSION_NONE)
        return error_with_cure(
            error_new(ERROR_INPUT, "the relocations in '%s' are in an unsupported form (type 0x%x)",
                      section->name, (unsigned)header.sh_type),
            "pass a linked file, which needs no relocating");
    return elf_table_visit(&table, visit_entry,
                           &(struct table_visit){image, section, patched,
                                                 open_symbol_table(state, header.sh_link), visit,
                                                 context});
}

static struct error *elf_visit_relocations(const struct image *image, uint32_t index,
                                           relocation_visitor *visit, void *context)
{
    const struct elf_state *state = image->format_state;
    const struct section *section = &image->sections.items[index];

    if (section->relocations)
        PASS(visit_table(image, section->relocations, section, visit, context));
    if (section->is_in_memory)
        VECTOR_EACH (table, &state->dynamic_relocations)
            PASS(visit_table(image, *table, section, visit, context));
    return NULL;
}

static void elf_close(struct image *image)
{
    struct elf_state *state = image->format_state;

    elf_end(state->elf);
    VECTOR_FREE(&state->symbol_tables);
    VECTOR_FREE(&state->dynamic_relocations);
}

const struct image_format elf_format = {
    "ELF", elf_read_headers, elf_read_symbols, elf_visit_relocations, elf_close,
};
