#include "live/process/core.h"

#include "binary/notes.h"

#include <elf.h>
#include <inttypes.h>

enum {
    THREAD_IN_STATUS = 32,     // offsetof(struct elf_prstatus, pr_pid)
    REGISTERS_IN_STATUS = 112, // ... and pr_reg
};

// The kernel writes segments and mapped files by address, or, with kernel.core_sort_vma, by size.
struct segment {
    struct range range;
    const uint8_t *bytes;
    uint32_t flags;
};

typedef VECTOR(struct segment) segment_list;

// For any struct that starts with an address.
static int compare_starts(const void *a, const void *b)
{
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

static struct error *read_mapped_files(struct memory *memory, struct bytes note)
{
    struct cursor ranges = cursor_at(note, 0, false);
    uint64_t count = cursor_u64(&ranges);
    uint64_t page = cursor_u64(&ranges);
    struct cursor paths = ranges;

    cursor_skip(&paths, MIN(count, note.size) * 3 * WORD);
    for (; count > 0 && !paths.failed; count--) {
        struct range range = {.start = cursor_u64(&ranges)};

        range.end = cursor_u64(&ranges);
        memory_add_mapping(memory, range, cursor_u64(&ranges) * page, cursor_string(&paths));
    }
    VECTOR_SORT(&memory->mappings, compare_starts);
    VECTOR_EACH (mapping, &memory->mappings)
        if (mapping->end <= mapping->start ||
            (mapping != memory->mappings.items && mapping->start < mapping[-1].end))
            cursor_fail(&paths);
    return paths.failed ? error_damaged("its list of mapped files is invalid") : NULL;
}

static struct error *read_notes(struct memory *memory, struct bytes notes, unsigned machine)
{
    struct cursor cursor = cursor_at(notes, 0, false);

    for (struct note note; notes_next(&cursor, 4, &note);) {
        struct bytes content = note.content;
        struct cursor thread = cursor_at(content, THREAD_IN_STATUS, false);

        if (!bytes_start_with(note.owner, "CORE", 4))
            continue;
        if (note.type == NT_FILE && memory->mappings.count == 0)
            PASS(read_mapped_files(memory, content));
        else if (note.type == NT_AUXV)
            memory_read_auxv(memory, content);
        else if (note.type == NT_PRSTATUS)
            memory_add_thread(
                memory, cursor_u32(&thread), machine,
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
                                  unsigned machine, segment_list *loaded)
{
    struct bytes file = memory->core->bytes;
    struct bytes bytes = bytes_slice(file, segment->p_offset, segment->p_filesz);
    struct range range = {segment->p_vaddr, segment->p_vaddr + bytes.size};

    if (segment->p_filesz && !bytes.data)
        return refuse_truncated(file, segment->p_offset + segment->p_filesz);
    if (segment->p_type == PT_NOTE)
        return read_notes(memory, bytes, machine);
    if (segment->p_type != PT_LOAD || bytes.size == 0 || range.start >= KERNEL_ADDRESSES)
        return NULL;
    if ((range.start | range.end) % MIN_PAGE_SIZE || range.end >= KERNEL_ADDRESSES)
        return error_damaged("a segment does not cover whole pages");
    VECTOR_PUSH(loaded, (struct segment){range, bytes.data, segment->p_flags});
    return NULL;
}

static uint64_t size_of(const struct segment *segment)
{
    return segment->range.end - segment->range.start;
}

// An object can run from one writable segment into the next, as from .data into .bss. Where the
// file does not have such neighbours side by side, they are copied so.
static void join_neighbours(segment_list *segments, struct arena *arena)
{
    struct segment *items = segments->items;

    for (size_t first = 0, after; first < segments->count; first = after) {
        bool is_scattered = false;

        for (after = first + 1;
             after < segments->count && items[after].range.start == items[after - 1].range.end &&
             (items[after].flags & items[after - 1].flags & PF_W);
             after++)
            is_scattered |=
                items[after].bytes != items[after - 1].bytes + size_of(&items[after - 1]);
        if (!is_scattered)
            continue;

        uint8_t *copy = arena_alloc(arena, items[after - 1].range.end - items[first].range.start);
        ARRAY_EACH (segment, items + first, after - first) {
            segment->bytes = memcpy(copy, segment->bytes, size_of(segment));
            copy += size_of(segment);
        }
    }
}

static struct error *add_segments(struct memory *memory, segment_list *segments)
{
    uint64_t total = 0;

    VECTOR_SORT(segments, compare_starts);
    VECTOR_EACH (segment, segments) {
        total += size_of(segment);
        if (total > memory->core->bytes.size ||
            (segment != segments->items && segment->range.start < segment[-1].range.end))
            return error_damaged("its segments overlap");
    }
    join_neighbours(segments, &memory->arena);
    VECTOR_EACH (segment, segments) {
        memory_add_area(memory, segment->range, segment->bytes, segment->flags & PF_W);
        if (!(segment->flags & PF_X) || (segment->flags & PF_W))
            VECTOR_PUSH(&memory->in_use, segment->range);
    }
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
    AUTO(free) segment_list loaded = {0};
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
        PASS(read_segment(memory, &segment, header.e_machine, &loaded));
    }
    PASS(add_segments(memory, &loaded));
    if (!memory_mapping_at(memory, memory->entry) || memory->areas.count == 0)
        return error_damaged("it does not say which program made it, or holds no memory");
    return NULL;
}
