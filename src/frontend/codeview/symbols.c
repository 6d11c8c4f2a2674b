#include "frontend/codeview/symbols.h"

#include "base/text.h"
#include "binary/pdb/pdb.h"

enum {
    S_UDT = 0x1108,
    S_LDATA32 = 0x110c,
    S_GDATA32 = 0x110d,
    S_LTHREAD32 = 0x1112,
    S_GTHREAD32 = 0x1113,
    S_COMPILE2 = 0x1116,
    S_COMPILE3 = 0x113c,

    CV_CFL_C = 0x00,
    CV_CFL_CXX = 0x01,
    CV_CFL_RUST = 0x15,

    SIGNATURE_SIZE = 4,
    SYMBOLS_SUBSECTION = 0xf1,
    MODULE_PREFIX_SIZE = 2048, // room for the object's path and, after it, the compiler's record
};

static void read_producer(unsigned kind, struct cursor *fields, struct producer *producer)
{
    unsigned language = cursor_u32(fields) & 0xff;

    cursor_skip(fields, kind == S_COMPILE3 ? 18 : 14); // the machine, and version numbers
    const char *version = cursor_string(fields);
    producer->language = language == CV_CFL_C      ? LANGUAGE_C
                         : language == CV_CFL_CXX  ? LANGUAGE_CXX
                         : language == CV_CFL_RUST ? LANGUAGE_RUST
                                                   : LANGUAGE_OTHER;
    producer->compiler = strstr(version, "clang")            ? COMPILER_CLANG
                         : starts_with(version, "Microsoft") ? COMPILER_MSVC
                         : starts_with(version, "GNU")       ? COMPILER_GCC
                                                             : COMPILER_OTHER;
}

static void read_typed(unsigned kind, struct cursor *fields, const struct pdb *pdb,
                       struct codeview_symbols *symbols)
{
    struct typed_symbol symbol = {
        .type = cursor_u32(fields),
        .is_variable = kind != S_UDT,
        .is_thread_local = kind == S_LTHREAD32 || kind == S_GTHREAD32,
    };

    uint32_t offset = symbol.is_variable ? cursor_u32(fields) : 0;
    uint32_t section = symbol.is_variable ? cursor_u16(fields) : 0;
    symbol.address = pdb && pdb->binary && section ? pdb_address(pdb, section, offset) : UNKNOWN;
    symbol.name = cursor_string(fields);
    if (!fields->failed && *symbol.name)
        VECTOR_PUSH(&symbols->typed, symbol);
}

// `pdb` is NULL for an object, and either result may be.
static void read_records(struct cursor records, const struct pdb *pdb, struct producer *producer,
                         struct codeview_symbols *symbols)
{
    struct cursor fields;

    for (unsigned kind; codeview_next_record(&records, &kind, &fields);)
        if (producer && (kind == S_COMPILE2 || kind == S_COMPILE3))
            read_producer(kind, &fields, producer);
        else if (symbols && (kind == S_UDT || kind == S_LDATA32 || kind == S_GDATA32 ||
                             kind == S_LTHREAD32 || kind == S_GTHREAD32))
            read_typed(kind, &fields, pdb, symbols);
}

// The linker gathers the typedefs and variables at file scope of all modules in one stream.
static void read_pdb(const struct pdb *pdb, struct arena *arena, struct codeview_symbols *symbols)
{
    ARRAY_EACH (module, pdb->modules, pdb->module_count) {
        struct producer producer = {.unit = module->name};
        struct bytes start = msf_read(&pdb->msf, module->stream,
                                      MIN(module->symbols_size, MODULE_PREFIX_SIZE), arena);

        read_records(cursor_at(start, SIGNATURE_SIZE, false), pdb, &producer, NULL);
        VECTOR_PUSH(&symbols->producers, producer);
    }
    read_records(cursor_at(msf_read(&pdb->msf, pdb->symbols_stream, UINT32_MAX, arena), 0, false),
                 pdb, NULL, symbols);
}

static void read_object(const struct image *image, struct codeview_symbols *symbols)
{
    struct producer producer = {0};

    VECTOR_EACH (section, &image->sections) {
        struct cursor rest = cursor_at(section->bytes, SIGNATURE_SIZE, false);

        while (strings_equal(section->name, ".debug$S") && cursor_left(&rest) > 0) {
            uint32_t kind = cursor_u32(&rest);
            uint32_t size = cursor_u32(&rest);
            struct bytes subsection = cursor_bytes(&rest, size);

            cursor_skip(&rest, align_up(size, 4) - size);
            if (kind == SYMBOLS_SUBSECTION)
                read_records(cursor_at(subsection, 0, false), NULL, &producer, symbols);
        }
    }
    VECTOR_PUSH(&symbols->producers, producer);
}

void codeview_symbols_read(const struct image *image, struct arena *arena,
                           struct codeview_symbols *symbols)
{
    if (image->format == &pdb_format)
        read_pdb(pdb_of(image), arena, symbols);
    else
        read_object(image, symbols);
}

void codeview_symbols_free(struct codeview_symbols *symbols)
{
    VECTOR_FREE(&symbols->producers);
    VECTOR_FREE(&symbols->typed);
}
