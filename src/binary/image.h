// An image: one object, library or executable, in whatever container format, seen as sections,
// symbols and relocations.
//
// Everything has an address. The sections of an unlinked object all start at 0, so they are
// given addresses far apart, and callers need not care whether a file was linked.
#pragma once

#include "base/arena.h"
#include "base/vector.h"
#include "binary/file.h"
#include "target/elf_machine.h"

enum compression {
    COMPRESSION_NONE,
    COMPRESSION_ZLIB,
    COMPRESSION_ZSTD,
};

struct section {
    const char *name;
    struct bytes bytes; // empty where the file stores none; past any compression header
    uint64_t address;
    uint64_t size; // in memory, and once inflated
    enum compression compression;
    bool is_in_memory;
    uint32_t relocations; // the format's own handle on them; 0 for none
};

struct symbol {
    const char *name; // as the source language mangles it: no leading underscore or version
    uint64_t address;
    uint64_t size; // 0 where the format does not say
    bool is_defined;
    bool is_local;
    // ELF alone states these.
    bool is_data;         // it names an object, not code or a mere place
    bool is_thread_local; // so that its address is an offset into each thread's block
    uint32_t section;     // 0 for a common symbol, which the linker has yet to place
};

typedef VECTOR(struct symbol) symbol_list;

struct relocation {
    uint64_t offset; // in the section that it patches
    struct relocation_type type;
    unsigned number;         // the format's own, for messages
    uint32_t target_section; // 0 where the target is in none
    uint64_t target_offset;  // in that section; an address if the image is linked
    const char *target_name; // of an undefined symbol
    int64_t addend;
    bool addend_is_in_place; // the word that is patched counts too
};

typedef struct error *relocation_visitor(void *context, const struct relocation *relocation);

struct image;

struct image_format {
    const char *name;
    struct error *(*read_headers)(struct image *image);
    void (*read_symbols)(struct image *image, symbol_list *symbols);
    // NULL where the format's pointers cannot be followed.
    struct error *(*visit_relocations)(const struct image *image, uint32_t section,
                                       relocation_visitor *visit, void *context);
    void (*close)(struct image *image);
};

struct image {
    const char *name; // for messages: "foo.o" or "libfoo.a(foo.o)"
    struct file *file;
    struct bytes bytes;
    const struct image_format *format;
    void *format_state;
    struct arena arena;

    struct target target;
    bool is_relocatable;
    VECTOR(struct section) sections; // section 0 is empty, as in ELF

    uint64_t load_address; // of the file's first byte, as it was linked; ELF only
    struct bytes segments; // the table of program headers; ELF only
    struct bytes build_id; // or a Mach-O UUID, or a PDB's GUID as it is printed
    uint32_t pdb_age;
    const char *pdb_path;
};

extern const struct image_format elf_format, coff_format, mach_o_format, wasm_format,
    raw_btf_format;

bool coff_recognize(struct bytes bytes);
bool mach_o_recognize(struct bytes bytes);
bool raw_btf_recognize(struct bytes bytes);

// Whether the first bytes are those of an image, or of LLVM bitcode, which stands in for one.
bool image_recognize(struct bytes bytes);

// `bytes` lies in `file`. Errors do not repeat the name.
struct error *image_open(struct file *file, struct bytes bytes, const char *name,
                         struct image **result) MUST_CHECK;
// For a file that is one image. Errors do not repeat the name.
struct error *image_open_path(const char *path, const char *name, struct image **result) MUST_CHECK;
void image_close(struct image *image);
DEFINE_AUTO(struct image, image_close)

const struct section *image_find_section(const struct image *image, const char *name);

// The addresses above do not fit the debug info of a 32-bit object. There, its sections lie end to
// end instead. Gives each section's start, or 0 if it is not in memory. The caller frees the array.
uint64_t *image_place_sections(const struct image *image);

// For the formats: the address to give a section of an unlinked object.
static inline uint64_t unlinked_section_address(uint64_t index)
{
    return index << 36;
}

// For the formats: checks that the section's bytes are in the file and appends it.
struct error *image_add_section(struct image *image, struct section section, uint64_t file_offset,
                                uint64_t file_size) MUST_CHECK;
