#include "frontend/codeview/type_file.h"

#include "base/hash.h"
#include "base/path.h"
#include "frontend/codeview/names.h"

enum {
    CV_SIGNATURE_C13 = 4,
    STRING_TABLE_HEADER_SIZE = 12,
    MAX_DIRECTORIES = 64,
};

struct bytes object_type_records(const struct image *image)
{
    const struct section *section = image_find_section(image, ".debug$T");

    section = section ? section : image_find_section(image, ".debug$P");
    if (!section || section->bytes.size < 4 ||
        load_unsigned(section->bytes.data, 4, false) != CV_SIGNATURE_C13)
        return (struct bytes){0};
    return bytes_slice(section->bytes, 4, section->bytes.size - 4);
}

// LF_PRECOMP takes no index itself, and stands for the first records of the other object.
static struct error *add_object_records(const struct image *image, const struct image *precompiled,
                                        record_table *table)
{
    struct cursor records = cursor_at(object_type_records(image), 0, false);
    struct cursor fields;
    unsigned kind;

    if (!object_type_records(image).data)
        return error_with_cure(
            error_new(ERROR_INPUT, "its CodeView is damaged, or older than Visual C++ 7"),
            "build it again");
    if (precompiled && codeview_next_record(&records, &kind, &fields)) {
        uint32_t first = cursor_u32(&fields);
        uint32_t count = cursor_u32(&fields);

        PASS(table_add_records(table, object_type_records(precompiled), count));
        if (first != FIRST_TYPE_INDEX || table->count != count)
            return error_damaged("%s lacks some of its precompiled types", precompiled->name);
    }
    return table_add_records(table, cursor_bytes(&records, cursor_left(&records)), UINT64_MAX);
}

static struct error *add_stream_records(struct type_file *file, const struct pdb *pdb,
                                        uint32_t stream, record_table *table)
{
    struct bytes bytes = msf_read(&pdb->msf, stream, UINT32_MAX, &file->arena);
    struct cursor header = cursor_at(bytes, 4, false);
    uint32_t header_size = cursor_u32(&header);
    uint32_t first = cursor_u32(&header);
    uint32_t end = cursor_u32(&header);
    struct bytes records = bytes_slice(bytes, header_size, cursor_u32(&header));

    if (header.failed || !records.data || first != FIRST_TYPE_INDEX)
        return error_damaged("the header of the PDB's types is invalid");
    PASS(table_add_records(table, records, UINT64_MAX));
    if (table_end(table) != end)
        return error_damaged("the PDB's types end at 0x%x, not at 0x%x", table_end(table), end);
    return NULL;
}

// Older PDBs have no IPI stream. Without one, types only lack their positions.
static struct error *add_pdb_records(struct type_file *file, const struct pdb *pdb)
{
    struct bytes strings = msf_read(&pdb->msf, pdb->names_stream, UINT32_MAX, &file->arena);

    if (strings.size > STRING_TABLE_HEADER_SIZE)
        file->path_strings =
            bytes_slice(strings, STRING_TABLE_HEADER_SIZE, strings.size - STRING_TABLE_HEADER_SIZE);
    file->ids = &file->own_ids;
    if (!succeeded(add_stream_records(file, pdb, PDB_ID_STREAM, &file->own_ids)))
        file->own_ids.count = 0;
    return add_stream_records(file, pdb, PDB_TYPE_STREAM, &file->types);
}

static uint64_t definition_key(const struct tag *tag)
{
    return hash_mix_string(tag->kind == LF_ENUM, tag->unique_name ? tag->unique_name : tag->name);
}

static bool is_mangled(const char *unique_name)
{
    return unique_name && (unique_name[0] == '.' || unique_name[0] == '?');
}

// Going backwards leaves each chain of namesakes in the order of the file.
static void index_tags(struct type_file *file)
{
    struct tag tag;

    for (uint32_t index = table_end(&file->types); index-- > FIRST_TYPE_INDEX;) {
        if (!table_tag(&file->types, index, &tag))
            continue;
        VECTOR_PUSH(&file->tags, index);
        file->has_mangled_names |= is_mangled(tag.unique_name);
        if (tag.properties & TAG_IS_FORWARD)
            continue;
        type_file_notes(file, index)->next_namesake = type_file_find_definition(file, &tag);
        map_put(&file->definitions, definition_key(&tag), type_file_notes(file, index));
    }
    for (size_t i = 0; i < file->tags.count / 2; i++)
        SWAP(file->tags.items[i], file->tags.items[file->tags.count - 1 - i]);
}

uint32_t type_file_find_definition(const struct type_file *file, const struct tag *forward)
{
    const struct tag_notes *notes = map_get(&file->definitions, definition_key(forward));

    return notes ? FIRST_TYPE_INDEX + (uint32_t)(notes - file->notes) : 0;
}

static const char *string_with_id(const struct type_file *file, uint32_t id)
{
    struct cursor fields;

    if (table_record(file->ids, id, &fields) != LF_STRING_ID || cursor_u32(&fields) != 0)
        return NULL;
    return cursor_string(&fields);
}

static char *with_forward_slashes(const char *path)
{
    char *copy = xstrdup(path);

    for (char *at = copy; (at = strchr(at, '\\'));)
        *at = '/';
    path_normalize(copy);
    return copy;
}

// The first of LF_BUILDINFO's arguments is the compiler's working directory.
static void note_directory(struct type_file *file, struct cursor *build_info)
{
    const char *stated = cursor_u16(build_info) ? string_with_id(file, cursor_u32(build_info)) : "";
    AUTO(free) char *directory = with_forward_slashes(stated ? stated : "");

    if (strlen(directory) > 1 && file->directories.count < MAX_DIRECTORIES &&
        !string_list_has(&file->directories, directory))
        VECTOR_PUSH(&file->directories, arena_strdup(&file->arena, directory));
}

static void index_ids(struct type_file *file)
{
    for (uint32_t id = FIRST_TYPE_INDEX; id < table_end(file->ids); id++) {
        struct cursor fields;
        unsigned kind = table_record(file->ids, id, &fields);

        if (kind == LF_BUILDINFO)
            note_directory(file, &fields);
        if (kind != LF_UDT_SRC_LINE && kind != LF_UDT_MOD_SRC_LINE)
            continue;

        uint32_t index = cursor_u32(&fields);
        if (index >= FIRST_TYPE_INDEX && index < table_end(&file->types) &&
            !type_file_notes(file, index)->position)
            type_file_notes(file, index)->position = id;
    }
}

static void note_typedef_names(struct type_file *file)
{
    struct tag tag;

    VECTOR_EACH (symbol, &file->symbols.typed)
        if (!symbol->is_variable && table_tag(&file->types, symbol->type, &tag) &&
            is_unnamed(tag.name) && !is_unnamed(symbol->name) &&
            !type_file_notes(file, symbol->type)->typedef_name)
            type_file_notes(file, symbol->type)->typedef_name = symbol->name;
}

static bool has_language(const struct type_file *file, enum language language)
{
    return file->languages >> language & 1;
}

// A PDB does not imply Microsoft's ABI: MinGW's compilers write CodeView for Itanium's layouts. The
// sign is C++ without the mangled unique names that Microsoft's ABI gives every class.
static void survey_producers(struct type_file *file)
{
    VECTOR_EACH (producer, &file->symbols.producers) {
        if (producer->language == LANGUAGE_OTHER)
            continue;
        file->compiler = !file->languages || file->compiler == producer->compiler
                             ? producer->compiler
                             : COMPILER_OTHER;
        file->languages |= 1U << producer->language;
    }

    bool is_mingw = file->compiler == COMPILER_GCC ||
                    (file->compiler == COMPILER_CLANG && has_language(file, LANGUAGE_CXX) &&
                     !file->has_mangled_names);
    file->target.platform = is_mingw ? PLATFORM_MINGW : PLATFORM_MSVC;
}

// A compiler's own PDB names no machine. Arm's layouts are the same as those of Intel's machines
// with pointers of the same size.
static void choose_machine_by_pointers(struct type_file *file)
{
    enum {
        POINTER_KIND = 0x1f,
        POINTER_32_BIT = 0x0a,
    };
    bool is_32_bit = false;

    for (uint32_t index = FIRST_TYPE_INDEX; index < table_end(&file->types); index++) {
        struct cursor fields;

        if (table_record(&file->types, index, &fields) != LF_POINTER)
            continue;
        cursor_skip(&fields, 4);
        is_32_bit = (cursor_u32(&fields) & POINTER_KIND) == POINTER_32_BIT;
        if (!is_32_bit) // 64-bit code can have a few __ptr32
            break;
    }
    file->target.machine = is_32_bit ? MACHINE_I386 : MACHINE_X86_64;
    file->target.pointer_size = is_32_bit ? 4 : 8;
}

struct error *type_file_open(const struct image *image, const struct image *precompiled,
                             const struct image *user, struct type_file *file)
{
    *file = (struct type_file){.target = (user ? user : image)->target, .ids = &file->types};
    if (image->format == &pdb_format)
        PASS(add_pdb_records(file, pdb_of(image)));
    else
        PASS(add_object_records(image, precompiled, &file->types));
    file->notes = ARENA_ARRAY(&file->arena, struct tag_notes, file->types.count);
    codeview_symbols_read(image, &file->arena, &file->symbols);
    if (user) { // its symbols are its own, and do not last as long as the file
        struct codeview_symbols own = {0};

        codeview_symbols_read(user, &file->arena, &own);
        VECTOR_PUSH(&file->symbols.producers, own.producers.items[0]);
        codeview_symbols_free(&own);
    }
    index_tags(file);
    index_ids(file);
    note_typedef_names(file);
    survey_producers(file);
    if (file->target.machine == MACHINE_UNKNOWN)
        choose_machine_by_pointers(file);
    return NULL;
}

void type_file_free(struct type_file *file)
{
    VECTOR_FREE(&file->types);
    VECTOR_FREE(&file->own_ids);
    VECTOR_FREE(&file->directories);
    VECTOR_FREE(&file->tags);
    codeview_symbols_free(&file->symbols);
    map_free(&file->definitions);
    arena_free(&file->arena);
}

struct position {
    const char *path; // or NULL
    uint32_t line;
    uint32_t module; // counted from 1; or 0
};

// link.exe rewrites the compiler's record: it moves the path to "/names", and adds the module.
static struct position find_position(const struct type_file *file, uint32_t index)
{
    struct cursor fields;
    unsigned kind = table_record(file->ids, type_file_notes(file, index)->position, &fields);
    struct position position = {0};

    cursor_skip(&fields, 4);
    uint32_t path = cursor_u32(&fields);
    position.line = cursor_u32(&fields);
    if (kind == LF_UDT_MOD_SRC_LINE) {
        position.path = bytes_string(file->path_strings, path);
        position.module = cursor_u16(&fields);
    } else {
        position.path = string_with_id(file, path);
    }
    return position;
}

char *type_file_path(const struct type_file *file, uint32_t index, uint32_t *line)
{
    struct position position = find_position(file, index);

    *line = position.line;
    return position.path && *position.path ? with_forward_slashes(position.path) : NULL;
}

// Without a module, the unique name tells: clang gives C none, and rustc's are not mangled.
struct producer type_file_producer(const struct type_file *file, uint32_t index,
                                   const struct tag *tag)
{
    uint32_t module = find_position(file, index).module;
    struct producer producer = {.language = LANGUAGE_CXX, .compiler = file->compiler};

    if (module && module <= file->symbols.producers.count &&
        file->symbols.producers.items[module - 1].language != LANGUAGE_OTHER)
        return file->symbols.producers.items[module - 1];
    if (tag->unique_name && !is_mangled(tag->unique_name) && has_language(file, LANGUAGE_RUST))
        producer.language = LANGUAGE_RUST;
    else if (has_language(file, LANGUAGE_C) &&
             (!has_language(file, LANGUAGE_CXX) || (!tag->unique_name && file->has_mangled_names)))
        producer.language = LANGUAGE_C;
    return producer;
}
