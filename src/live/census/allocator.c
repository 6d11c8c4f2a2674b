#include "live/census/allocator.h"

#include "abi/itanium/runtime_symbols.h"
#include "base/path.h"

static bool is_shared_glibc(const struct code_module *module)
{
    const char *name = path_basename(module->path);

    return starts_with(name, "libc.so.6") || starts_with(name, "libc-2.");
}

// From its banner, "... release version 2.36.", or what confstr returns, "glibc 2.36". The work
// towards 2.37 is called 2.36.9000.
static unsigned read_glibc_minor(const struct image *image)
{
    static const char *const prefixes[] = {"release version 2.", "glibc 2."};
    const struct section *constants = image ? image_find_section(image, ".rodata") : NULL;
    struct bytes bytes = constants ? constants->bytes : (struct bytes){0};
    unsigned long newest = 0;

    for (size_t i = 0; bytes.size && i < ARRAY_LENGTH(prefixes); i++) {
        const uint8_t *found = memmem(bytes.data, bytes.size, prefixes[i], strlen(prefixes[i]));
        const char *text = found ? bytes_string(bytes, (uint64_t)(found - bytes.data)) : NULL;
        char *rest = "";
        unsigned long minor = text ? strtoul(text + strlen(prefixes[i]), &rest, 10) : 0;

        newest = MAX(newest, minor + starts_with(rest, ".9000"));
    }
    return (unsigned)newest;
}

// A library can define malloc and never be used for it, as when it is loaded later. libc calls
// malloc through its global offset table, which thus shows whose the loader chose.
static bool libc_calls_own_malloc(const struct code_module *libc, const struct memory *memory)
{
    static const char *const tables[] = {".got", ".got.plt"};
    struct symbols *symbols = libc->image ? symbols_new(libc->image, NULL) : NULL;
    const struct symbol *own = symbols ? symbols_find(symbols, "malloc") : NULL;
    bool is_called = false;

    for (size_t i = 0; own && i < ARRAY_LENGTH(tables); i++) {
        const struct section *table = image_find_section(libc->image, tables[i]);

        for (uint64_t at = 0; table && at < table->bytes.size; at += WORD)
            is_called |=
                memory_word(memory, libc->bias + table->address + at) == libc->bias + own->address;
    }
    if (symbols)
        symbols_free(symbols);
    return is_called;
}

struct allocator allocator_identify(const struct code_map *code, const struct memory *memory)
{
    struct allocator allocator = {0};
    const struct code_module *libc = NULL;

    VECTOR_EACH (module, &code->modules) {
        const struct symbols *symbols = module->build ? build_symbols(module->build) : NULL;
        const struct symbol *own_malloc = symbols ? symbols_find(symbols, "malloc") : NULL;

        libc = is_shared_glibc(module) ? module : libc;
        if (own_malloc && !own_malloc->is_local && !allocator.malloc_from)
            allocator.malloc_from = path_basename(module->path);
        if (symbols && replaces_operator_new(symbols) && !allocator.new_from)
            allocator.new_from = path_basename(module->path);
    }
    allocator.has_shared_glibc = libc != NULL;
    if (libc && allocator.malloc_from && libc_calls_own_malloc(libc, memory))
        allocator.malloc_from = NULL;
    // The first module is the program, which holds libc if it was linked statically.
    allocator.glibc_minor = read_glibc_minor(libc ? libc->image : code->modules.items[0].image);
    return allocator;
}
