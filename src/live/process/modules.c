#include "live/process/modules.h"

#include "base/path.h"
#include "base/text.h"
#include "binary/notes.h"

#include <elf.h>

// The loader maps a file in several parts, the first from its start. lld's second part can start
// there too.
void modules_list(const struct memory *memory, module_list *modules)
{
    const struct mapping *mappings = memory->mappings.items;

    for (size_t first = 0, after; first < memory->mappings.count; first = after) {
        for (after = first + 1; after < memory->mappings.count &&
                                strings_equal(mappings[after].path, mappings[first].path);)
            after++;

        struct module module = {
            &mappings[first], {mappings[first].start, mappings[after - 1].end}, false};
        module.is_program = range_holds(module.range, memory->entry);
        if (!module.is_program && (mappings[first].offset != 0 || after == first + 1))
            continue;
        VECTOR_PUSH(modules, module);
        if (module.is_program)
            SWAP(modules->items[0], *VECTOR_LAST(modules));
    }
}

bool module_is_of_libc(const struct module *module)
{
    static const char *const starts[] = {"libc.so.",   "libc-2.",  "ld-linux",  "ld-2.",
                                         "ld64.so.",   "libm.so.", "libm-2.",   "libdl.",
                                         "libpthread", "librt.",   "libresolv", "libnss_"};

    for (size_t i = 0; !module->is_program && i < ARRAY_LENGTH(starts); i++)
        if (starts_with(path_basename(module->first->path), starts[i]))
            return true;
    return false;
}

static struct bytes find_build_id(struct bytes start, struct bytes segments)
{
    struct bytes id = {0};

    for (uint64_t at = 0; !id.size && at < segments.size; at += sizeof(Elf64_Phdr)) {
        Elf64_Phdr segment;

        memcpy(&segment, segments.data + at, sizeof segment);
        if (segment.p_type == PT_NOTE)
            id = notes_find_build_id(
                cursor_at(bytes_slice(start, segment.p_offset, segment.p_filesz), 0, false),
                segment.p_align);
    }
    return id;
}

enum file_match module_compare(const struct memory *memory, const struct module *module,
                               const struct image *image)
{
    Elf64_Ehdr header;

    if (!memory_area_at(memory, module->range.start))
        return MATCH_UNKNOWN;

    struct bytes start = memory_from(memory, module->range.start);
    if (!bytes_start_with(start, ELFMAG, SELFMAG))
        return MATCH_NO_ELF;
    memcpy(&header, start.data, sizeof header);

    struct bytes segments = bytes_slice(start, header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr));
    struct bytes id = find_build_id(start, segments);
    if (!image || !segments.size)
        return MATCH_UNKNOWN;
    return (id.size ? bytes_equal(id, image->build_id) : bytes_equal(segments, image->segments))
               ? MATCH_SAME_BUILD
               : MATCH_OTHER_BUILD;
}

// A debug file given in the program's place has other bytes at these offsets.
void module_supply(struct memory *memory, const struct module *module, const struct image *image)
{
    const struct section *code = image_find_section(image, ".text");

    VECTOR_EACH (mapping, &memory->mappings)
        if (range_holds(module->range, mapping->start) && (!code || code->bytes.size))
            mapping->file_bytes = image->bytes;
}
