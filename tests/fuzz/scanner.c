// DWARF sections, through the scanner, libdwarf and all that follows.
//
// The input is the sections in the order of enum debug_section_id, each ended by SEPARATOR. They
// are wrapped in a sound ELF file, so that every mutation falls on DWARF, and may change its
// length.
#include "harness.h"

#include "base/text.h"
#include "binary/debug_sections.h"

#include <elf.h>

#define SEPARATOR "\n-section-\n"

static Elf64_Shdr add_section(struct text *file, struct text *names, const char *name,
                              uint32_t type, struct bytes bytes)
{
    Elf64_Shdr header = {.sh_name = (uint32_t)names->length,
                         .sh_type = type,
                         .sh_offset = file->length,
                         .sh_size = bytes.size};

    text_add_span(names, name, strlen(name) + 1);
    text_add_span(file, (const char *)bytes.data, bytes.size);
    return header;
}

static void wrap(struct text *file, const uint8_t *data, const uint8_t *end)
{
    SCOPED(text_free) struct text names = {0};
    Elf64_Shdr sections[DEBUG_SECTION_COUNT + 2] = {0};
    Elf64_Ehdr header = {
        .e_ident = {ELFMAG0, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
        .e_type = ET_EXEC,
        .e_machine = EM_X86_64,
        .e_version = EV_CURRENT,
        .e_shentsize = sizeof(Elf64_Shdr),
        .e_shnum = ARRAY_LENGTH(sections),
        .e_shstrndx = ARRAY_LENGTH(sections) - 1,
    };

    text_add_span(file, (const char *)&header, sizeof header);
    text_add_char(&names, '\0');
    for (enum debug_section_id id = 0; id < DEBUG_SECTION_COUNT; id++) {
        const uint8_t *stop = memmem(data, (size_t)(end - data), SEPARATOR, strlen(SEPARATOR));

        sections[id + 1] = add_section(file, &names, debug_section_name(id), SHT_PROGBITS,
                                       (struct bytes){data, (size_t)((stop ? stop : end) - data)});
        data = stop ? stop + strlen(SEPARATOR) : end;
    }
    sections[header.e_shstrndx] =
        (Elf64_Shdr){.sh_type = SHT_STRTAB, .sh_offset = file->length, .sh_size = names.length};
    text_add_span(file, names.data, names.length);
    while (file->length % sizeof(uint64_t))
        text_add_char(file, '\0');
    header.e_shoff = file->length;
    text_add_span(file, (const char *)sections, sizeof sections);
    memcpy(file->data, &header, sizeof header);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED(text_free) struct text file = {0};

    wrap(&file, data, data + size);
    fuzz_show(fuzz_file((struct bytes){(const uint8_t *)file.data, file.length}),
              size ? data[size - 1] : 0);
    return 0;
}
