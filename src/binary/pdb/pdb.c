#include "binary/pdb/pdb.h"

#include "base/text.h"
#include "binary/coff.h"

#include <isa-l/crc.h>

enum {
    INFO_STREAM = 1,
    DBI_STREAM = 3,
    DBI_HEADER_SIZE = 64,
    DBI_IS_STRIPPED = 2,
    MODULE_STREAM_OFFSET = 34,
    MODULE_HEADER_SIZE = 64,
    OMAP_FROM_SOURCE_INDEX = 4,    // among the DBI stream's optional debug streams
    FEATURE_FASTLINK = 0x494e494d, // "MINI"
    CONTRIBUTION_SIZE = 28,
    UNBOUND_SECTIONS = 1 << 16, // added to a section's number where there is no program
    S_PUB32 = 0x110e,
};

static const uint32_t contributions_version = 0xeffe0000 + 19970605;

// Other formats whose files are called .pdb.
static const struct namesake {
    const char *magic, *what, *cure;
} namesakes[] = {
    {"BSJB", "a portable PDB, which describes .NET code and holds no native types",
     "pass the PDB of a C or C++ program"},
    {"Microsoft MSFZ Container", "a compressed PDB (an MSFZ container, or PDZ)",
     "convert it to an ordinary PDB with Microsoft's pdbtool, or pass the one that the linker "
     "wrote"},
    {"Microsoft C/C++ program database 2.00", "a PDB in the format of Visual C++ 6 and earlier",
     "build it with a newer compiler"},
};

static const struct namesake *find_namesake(struct bytes bytes)
{
    ARRAY_EACH (each, namesakes, ARRAY_LENGTH(namesakes))
        if (bytes_start_with(bytes, each->magic, strlen(each->magic)))
            return each;
    return NULL;
}

bool pdb_recognize(struct bytes bytes)
{
    return msf_recognize(bytes) || find_namesake(bytes);
}

// A hash table on disk: counts, two bit sets of the buckets in use, and then each key and value.
static void read_named_streams(struct cursor *info, struct pdb *pdb)
{
    struct bytes names = cursor_bytes(info, cursor_u32(info));
    uint32_t count = cursor_u32(info);

    cursor_skip(info, 4);
    cursor_skip(info, 4 * (uint64_t)cursor_u32(info));
    cursor_skip(info, 4 * (uint64_t)cursor_u32(info));
    for (uint32_t i = 0; i < count && !info->failed; i++) {
        const char *name = bytes_string(names, cursor_u32(info));
        uint32_t stream = cursor_u32(info);

        if (strings_equal(name, "/names"))
            pdb->names_stream = stream;
    }
}

static struct error *read_info(struct image *image, struct pdb *pdb)
{
    struct cursor info =
        cursor_at(msf_read(&pdb->msf, INFO_STREAM, UINT32_MAX, &image->arena), 8, false);

    pdb->info_age = cursor_u32(&info);
    image->build_id = guid_as_printed(cursor_bytes(&info, GUID_SIZE), &image->arena);
    read_named_streams(&info, pdb);
    if (info.failed)
        return error_damaged("the PDB's info stream is cut short");
    while (cursor_left(&info) > 0)
        pdb->is_fastlink |= cursor_u32(&info) == FEATURE_FASTLINK;
    return NULL;
}

static bool read_modules(struct image *image, struct pdb *pdb, struct bytes list)
{
    SCOPED_VECTOR(struct pdb_module) modules = {0};

    for (uint64_t at = 0; at < list.size;) {
        struct cursor fields = cursor_at(list, at + MODULE_STREAM_OFFSET, false);
        struct cursor names = cursor_at(list, at + MODULE_HEADER_SIZE, false);
        struct pdb_module module = {.name = cursor_string(&names), .stream = cursor_u16(&fields)};

        module.symbols_size = cursor_u32(&fields);
        cursor_string(&names); // the library that it came from
        if (names.failed)
            return false;
        VECTOR_PUSH(&modules, module);
        at = align_up(cursor_offset(&names), 4);
    }
    pdb->modules = ARENA_COPY_VECTOR(&image->arena, &modules);
    pdb->module_count = modules.count;
    return true;
}

static struct error *read_dbi(struct image *image, struct pdb *pdb)
{
    struct bytes dbi = msf_read(&pdb->msf, DBI_STREAM, UINT32_MAX, &image->arena);
    struct cursor header = cursor_at(dbi, 8, false);
    uint64_t before_optional = DBI_HEADER_SIZE;

    if (dbi.size == 0)
        return NULL;
    pdb->dbi_age = cursor_u32(&header);
    cursor_skip(&header, 8);
    pdb->symbols_stream = cursor_u16(&header);
    cursor_skip(&header, 2);

    // The sizes of its parts: the modules, the contributions and three more, an index, the optional
    // streams, and one that lies before those.
    uint32_t modules_size = cursor_u32(&header);
    uint32_t contributions_size = cursor_u32(&header);
    pdb->contributions =
        bytes_slice(dbi, DBI_HEADER_SIZE + (uint64_t)modules_size, contributions_size);
    before_optional += (uint64_t)modules_size + contributions_size;
    for (int i = 0; i < 3; i++)
        before_optional += cursor_u32(&header);
    cursor_skip(&header, 4);
    uint32_t optional_size = cursor_u32(&header);
    before_optional += cursor_u32(&header);
    pdb->is_stripped = cursor_u16(&header) & DBI_IS_STRIPPED;
    coff_set_machine(&image->target, cursor_u16(&header));

    struct cursor omap = cursor_at(bytes_slice(dbi, before_optional, optional_size),
                                   2 * (uint64_t)OMAP_FROM_SOURCE_INDEX, false);
    pdb->is_rearranged = cursor_u16(&omap) != PDB_NO_STREAM && !omap.failed;
    if (header.failed || !bytes_hold(dbi, DBI_HEADER_SIZE, modules_size) ||
        !read_modules(image, pdb, bytes_slice(dbi, DBI_HEADER_SIZE, modules_size)))
        return error_damaged("the PDB's list of modules is cut short");
    return NULL;
}

static struct error *pdb_read_headers(struct image *image)
{
    struct pdb *pdb = ARENA_NEW(&image->arena, struct pdb);

    image->format_state = pdb;
    image->target = (struct target){.platform = PLATFORM_MSVC, .pointer_size = 8};
    pdb->names_stream = pdb->symbols_stream = PDB_NO_STREAM;
    if (find_namesake(image->bytes))
        return NULL;
    PASS(msf_open(image->bytes, &image->arena, &pdb->msf));
    PASS(read_info(image, pdb));
    PASS(read_dbi(image, pdb));
    image->pdb_age = pdb->dbi_age ? pdb->dbi_age : pdb->info_age;
    return NULL;
}

struct error *pdb_check_types(const struct image *image)
{
    const struct namesake *namesake = find_namesake(image->bytes);
    const struct pdb *pdb = pdb_of(image);

    if (namesake)
        return error_with_cure(error_new(ERROR_NOTHING, "is %s", namesake->what), "%s",
                               namesake->cure);
    if (pdb->is_fastlink)
        return error_with_cure(
            error_new(ERROR_NOTHING, "is a /DEBUG:FASTLINK PDB, whose types stay in the objects"),
            "link with /DEBUG:FULL, or pass the objects");
    if (!pdb->is_stripped)
        return NULL;

    // Microsoft adds some types back to the stripped PDBs that it publishes for Windows.
    SCOPED(arena_free) struct arena arena = {0};
    struct cursor types = cursor_at(msf_read(&pdb->msf, PDB_TYPE_STREAM, 16, &arena), 8, false);
    uint32_t first = cursor_u32(&types);
    if (cursor_u32(&types) > first)
        return NULL;
    return error_with_cure(
        error_new(ERROR_NOTHING, "is a stripped PDB, which has public symbols but no types"),
        "pass the full PDB: the one that /PDB names, not /PDBSTRIPPED");
}

// A tool that edits a PDB, as to index its sources, raises the age in the info stream alone.
bool pdb_matches(const struct image *image, const struct image *binary)
{
    const struct pdb *pdb = pdb_of(image);

    return binary->build_id.size && bytes_equal(image->build_id, binary->build_id) &&
           pdb->info_age >= binary->pdb_age && (!pdb->dbi_age || pdb->dbi_age == binary->pdb_age);
}

uint64_t pdb_address(const struct pdb *pdb, uint32_t section, uint32_t offset)
{
    if (!pdb->binary || pdb->is_rearranged || section >= pdb->binary->sections.count)
        return unlinked_section_address(section + UNBOUND_SECTIONS) + offset;
    return pdb->binary->sections.items[section].address + offset;
}

static void pdb_read_symbols(struct image *image, symbol_list *symbols)
{
    const struct pdb *pdb = pdb_of(image);
    struct cursor records =
        cursor_at(msf_read(&pdb->msf, pdb->symbols_stream, UINT32_MAX, &image->arena), 0, false);
    struct cursor fields;

    for (unsigned kind; codeview_next_record(&records, &kind, &fields);) {
        if (kind != S_PUB32)
            continue;
        cursor_skip(&fields, 4);

        uint32_t offset = cursor_u32(&fields);
        uint32_t section = cursor_u16(&fields);
        const char *name = cursor_string(&fields);
        if (!fields.failed && section)
            VECTOR_PUSH(symbols,
                        (struct symbol){
                            .name = name + (*name == '_' && image->target.machine == MACHINE_I386),
                            .address = pdb_address(pdb, section, offset),
                            .is_defined = true,
                        });
    }
}

// After a version, each entry has a section, offset, size, flags, module and checksum.
bool pdb_confirms_content(const struct image *image, uint64_t address, struct bytes content)
{
    const struct pdb *pdb = pdb_of(image);
    struct cursor header = cursor_at(pdb->contributions, 0, false);
    size_t low = 0;

    if (cursor_u32(&header) != contributions_version)
        return false;
    for (size_t high = cursor_left(&header) / CONTRIBUTION_SIZE; low < high;) {
        size_t middle = low + (high - low) / 2;
        struct cursor entry = cursor_at(pdb->contributions, 4 + CONTRIBUTION_SIZE * middle, false);
        uint32_t section = cursor_u32(&entry) & 0xffff;
        uint64_t start = pdb_address(pdb, section, cursor_u32(&entry));
        uint32_t size = cursor_u32(&entry);

        cursor_skip(&entry, 8);
        if (start == address && size) // the CRC is not inverted before or after
            return size == content.size &&
                   cursor_u32(&entry) == ~crc32_gzip_refl(UINT32_MAX, content.data, content.size);
        if (start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return false;
}

const struct image_format pdb_format = {
    .name = "PDB",
    .read_headers = pdb_read_headers,
    .read_symbols = pdb_read_symbols,
};
