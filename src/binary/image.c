#include "binary/image.h"

#include "base/cursor.h"
#include "base/text.h"
#include "binary/pdb/pdb.h"

static const struct image_format *find_format(struct bytes bytes)
{
    if (bytes_start_with(bytes, "\177ELF", 4))
        return &elf_format;
    if (bytes_start_with(bytes, "\0asm", 4))
        return &wasm_format;
    if (raw_btf_recognize(bytes))
        return &raw_btf_format;
    if (pdb_recognize(bytes))
        return &pdb_format;
    if (mach_o_recognize(bytes))
        return &mach_o_format;
    return coff_recognize(bytes) ? &coff_format : NULL;
}

static bool is_bitcode(struct bytes bytes)
{
    return bytes_start_with(bytes, "BC\xc0\xde", 4) ||
           bytes_start_with(bytes, "\xde\xc0\x17\x0b", 4);
}

bool image_recognize(struct bytes bytes)
{
    return find_format(bytes) || is_bitcode(bytes);
}

static struct error *explain_unknown_format(struct bytes bytes)
{
    if (bytes.size == 0)
        return error_with_cure(error_new(ERROR_INPUT, "the file is empty"),
                               "build it again; the compiler may have been interrupted");
    if (is_bitcode(bytes))
        return error_with_cure(
            error_new(ERROR_NOTHING, "is LLVM bitcode (from -flto), which holds no DWARF yet"),
            "pass the linked program, or build with -fno-lto or -ffat-lto-objects");
    return error_with_cure(
        error_new(ERROR_INPUT, "not an object file, archive, library or executable"),
        "pass what the compiler made, such as foo.o from 'cc -g -c foo.c'");
}

struct error *image_open(struct file *file, struct bytes bytes, const char *name,
                         struct image **result)
{
    const struct image_format *format = find_format(bytes);
    if (!format)
        return explain_unknown_format(bytes);

    AUTO(image_close) struct image *image = xmalloc(sizeof *image);
    *image = (struct image){.file = file_share(file), .bytes = bytes, .format = format};
    image->name = arena_strdup(&image->arena, name);
    VECTOR_PUSH(&image->sections, (struct section){.name = ""});
    PASS(format->read_headers(image));
    *result = TAKE(image);
    return NULL;
}

struct error *image_open_path(const char *path, const char *name, struct image **result)
{
    AUTO(file_release) struct file *file = NULL;

    PASS(file_open(path, &file));
    return image_open(file, file->bytes, name, result);
}

void image_close(struct image *image)
{
    if (image->format->close)
        image->format->close(image);
    VECTOR_FREE(&image->sections);
    arena_free(&image->arena);
    file_release(image->file);
    free(image);
}

const struct section *image_find_section(const struct image *image, const char *name)
{
    VECTOR_EACH (section, &image->sections)
        if (strcmp(section->name, name) == 0)
            return section;
    return NULL;
}

// The byte between two sections keeps what has no size, at the end of one, out of the next.
uint64_t *image_place_sections(const struct image *image)
{
    uint64_t *starts = xcalloc(image->sections.count, sizeof *starts);
    uint64_t next = 1;

    for (size_t i = 0; i < image->sections.count; i++)
        if (image->sections.items[i].is_in_memory) {
            starts[i] = next;
            next += image->sections.items[i].size + 1;
        }
    return starts;
}

// The older way to compress: a name such as .zdebug_info, then "ZLIB" and a big-endian size.
static void notice_gnu_compression(struct section *section)
{
    enum {
        HEADER_SIZE = 12,
    };

    if (section->bytes.size < HEADER_SIZE || !bytes_start_with(section->bytes, "ZLIB", 4) ||
        !strstr(section->name, "zdebug_"))
        return;
    section->compression = COMPRESSION_ZLIB;
    section->size = load_unsigned(section->bytes.data + 4, 8, true);
    section->bytes = bytes_slice(section->bytes, HEADER_SIZE, section->bytes.size - HEADER_SIZE);
}

struct error *image_add_section(struct image *image, struct section section, uint64_t file_offset,
                                uint64_t file_size)
{
    if (file_size > 0) {
        section.bytes = bytes_slice(image->bytes, file_offset, file_size);
        if (!section.bytes.data)
            return error_damaged("truncated: section '%s' runs past the end of the file",
                                 section.name);
        notice_gnu_compression(&section);
    }
    VECTOR_PUSH(&image->sections, section);
    return NULL;
}
