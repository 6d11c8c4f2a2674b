#include "live/process/core.h"

#include "binary/notes.h"

#include <elf.h>
#include <inttypes.h>

enum {
    REGISTERS_IN_STATUS = 112, // offsetof(struct elf_prstatus, pr_reg)
};

static struct error *read_mapped_files(struct memory *memory, struct bytes note)
{
    struct cursor ranges = cursor_at(note, 0, false);
    uint64_t count = cursor_u64(&ranges);
    uint64_t page = cursor_u64(&ranges);
    struct cursor paths = ranges;

    cursor_skip(&paths, MIN(count, note.size) * 3 * WORD);
    for (uint64_t previous_end = 0; count > 0 && !paths.failed; count--) {
        struct range range = {.start = cursor_u64(&ranges)};

        range.end = cursor_u64(&ranges);
        if (range.start < previous_end || range.end <= range.start)
            cursor_fail(&paths);
        memory_add_mapping(memory, range, cursor_u64(&ranges) * page, cursor_string(&paths));
        previous_end = range.end;
    }
    return paths.failed ? error_damaged("its list of mapped files is invalid") : NULL;
}

static struct error *read_notes(struct memory *memory, struct bytes notes, unsigned machine)
{
    struct cursor cursor = cursor_at(notes, 0, false);

    for (struct note note; notes_next(&cursor, 4, &note);) {
        struct bytes content = note.content;

        if (!bytes_start_with(note.owner, "CORE", 4))
            continue;
        if (note.type == NT_FILE && memory->mappings.count == 0)
            PASS(read_mapped_files(memory, content));
        else if (note.type == NT_AUXV)
            memory_read_auxv(memory, content);
        else if (note.type == NT_PRSTATUS)
            memory_add_thread(
                memory, machine,
                bytes_slice(content, REGISTERS_IN_STATUS, content.size - REGISTERS_IN_STATUS));
    }
    return NULL;
}

static struct error *refuse_truncated(struct bytes file, uint64_t needed)
{
    return error_with_cure(
        error_new(ERROR_INPUT, "truncated: it has %" PRIu64 " bytes, and needs %" PRIu64 " or more",
                  file.size, needed),
        "dump it again, with 'ulimit -c unlimited' and enough free space");
}

static struct error *read_segment(struct memory *memory, const Elf64_Phdr *segment,
                                  unsigned machine)
{
    struct bytes file = memory->core->bytes;
    struct bytes bytes = bytes_slice(file, segment->p_offset, segment->p_filesz);
    struct range range = {segment->p_vaddr, segment->p_vaddr + bytes.size};

    if (segment->p_filesz && !bytes.data)
        return refuse_truncated(file, segment->p_offset + segment->p_filesz);
    if (segment->p_type == PT_NOTE)
        return read_notes(memory, bytes, machine);
    if (segment->p_type != PT_LOAD || bytes.size == 0)
        return NULL;
    if ((range.start | range.end) % MIN_PAGE_SIZE || range.end < range.start ||
        (memory->areas.count && range.start < VECTOR_LAST(&memory->areas)->end) ||
        memory_word_count(memory) > file.size / WORD)
        return error_damaged("its segments overlap, or are out of order");
    memory_add_area(memory, range, bytes.data, segment->p_flags & PF_W);
    if (!(segment->p_flags & PF_X) || (segment->p_flags & PF_W))
        VECTOR_PUSH(&memory->in_use, range);
    return NULL;
}

// With more segments than the header can count, the first section header has the number.
static uint64_t count_segments(struct bytes file, const Elf64_Ehdr *header)
{
    struct cursor count = cursor_at(file, header->e_shoff + offsetof(Elf64_Shdr, sh_info), false);

    return header->e_phnum == PN_XNUM ? cursor_u32(&count) : header->e_phnum;
}

struct error *core_open(const char *path, struct memory *memory)
{
    Elf64_Ehdr header = {0};

    PASS(file_open(path, &memory->core));
    struct bytes file = memory->core->bytes;
    if (bytes_start_with(file, ELFMAG, SELFMAG) && file.size < sizeof header)
        return refuse_truncated(file, sizeof header);
    memcpy(&header, file.data, MIN(file.size, sizeof header));
    if (!bytes_start_with(file, ELFMAG, SELFMAG) ||
        load_unsigned(file.data + EI_NIDENT, 2, header.e_ident[EI_DATA] == ELFDATA2MSB) != ET_CORE)
        return error_with_cure(error_new(ERROR_INPUT, "is not a core file"),
                               "write --core CORE PROGRAM, and undo any compression first");
    if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_type != ET_CORE ||
        __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__)
        return error_new(ERROR_INPUT, "only 64-bit little-endian processes can be counted");

    uint64_t size = count_segments(file, &header) * sizeof(Elf64_Phdr);
    if (!bytes_hold(file, header.e_phoff, size))
        return refuse_truncated(file, header.e_phoff + size);
    for (uint64_t at = 0; at < size; at += sizeof(Elf64_Phdr)) {
        Elf64_Phdr segment;

        memcpy(&segment, file.data + header.e_phoff + at, sizeof segment);
        PASS(read_segment(memory, &segment, header.e_machine));
    }
    if (!memory_mapping_at(memory, memory->entry) || memory->areas.count == 0)
        return error_damaged("it does not say which program made it, or holds no memory");
    return NULL;
}
