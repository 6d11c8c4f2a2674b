#include "binary/locate/locate.h"

#include "base/cursor.h"
#include "base/path.h"
#include "binary/debug_sections.h"
#include "binary/inflate.h"
#include "binary/locate/locate_pdb.h"
#include "binary/locate/stores.h"
#include "binary/pdb/pdb.h"
#include "binary/wasm.h"

struct debuglink {
    const char *name; // NULL if there is none
    uint32_t crc;
};

// Both of dwz's ways to name the shared file: a path, and bytes that the file must repeat.
struct shared_link {
    const char *path;
    struct bytes id;
    bool is_supplement; // this is the shared file's own .debug_sup
};

static struct cursor section_cursor(const struct image *image, const char *name)
{
    const struct section *section = image_find_section(image, name);
    bool is_plain = section && section->compression == COMPRESSION_NONE;

    return cursor_at(is_plain ? section->bytes : (struct bytes){0}, 0, image->target.big_endian);
}

static struct debuglink read_debuglink(const struct image *image)
{
    struct cursor cursor = section_cursor(image, ".gnu_debuglink");
    struct debuglink link = {.name = cursor_string(&cursor)};

    cursor_skip(&cursor, align_up(cursor_offset(&cursor), 4) - cursor_offset(&cursor));
    link.crc = cursor_u32(&cursor);
    return cursor.failed || !*link.name ? (struct debuglink){0} : link;
}

const char *embedded_debug_path(const struct image *binary)
{
    const char *name = read_debuglink(binary).name;

    name = name ? name : wasm_debug_path(binary);
    return name ? name : binary->pdb_path;
}

static struct verdict other_build(struct search *search, struct bytes id)
{
    SCOPED(text_free) struct text result = {0};

    text_add(&result,
             id.size ? "from another build: its id is " : "from another build: it has no id");
    text_add_hex_bytes(&result, id);
    return (struct verdict){OUTCOME_OTHER_BUILD, arena_strdup(&search->arena, result.data)};
}

static struct verdict verify_debug_file(struct search *search, struct image *candidate)
{
    const struct image *binary = search->context;
    struct debuglink link = read_debuglink(binary);

    if (candidate->format == &pdb_format)
        return verify_pdb(search, binary, candidate);
    if (!image_has_dwarf(candidate, FLAVOR_PLAIN))
        return (struct verdict){OUTCOME_UNUSABLE, "holds no debug info"};
    if (binary->format == &wasm_format && !(binary->build_id.size && candidate->build_id.size))
        return wasm_is_same_program(binary, candidate)
                   ? (struct verdict){OUTCOME_FOUND, "found, and its code and data match"}
                   : (struct verdict){OUTCOME_OTHER_BUILD,
                                      "from another build: its code or data differs"};
    if (binary->build_id.size && (candidate->build_id.size || !link.name))
        return bytes_equal(binary->build_id, candidate->build_id) &&
                       binary->format == candidate->format
                   ? (struct verdict){OUTCOME_FOUND, "found, and its id matches"}
                   : other_build(search, candidate->build_id);
    if (!link.name)
        return (struct verdict){OUTCOME_UNUSABLE,
                                "cannot be verified, as the binary has no build id or "
                                "debug link; pass it as the input instead"};
    if (debuglink_crc(candidate->bytes) != link.crc)
        return (struct verdict){OUTCOME_OTHER_BUILD, "from another build: its CRC differs"};
    return (struct verdict){OUTCOME_FOUND, "found, and its CRC matches"};
}

// With symbolic links followed, since a build-id tree is made of them.
static char *real_path(const struct image *image)
{
    char *path = realpath(image->file->path, NULL);

    return path ? path : xstrdup(image->file->path);
}

static void search_beside(struct search *search, const struct image *image,
                          const char *subdirectory, const char *name)
{
    AUTO(free) char *real = real_path(image);
    AUTO(free) char *as_given = path_absolute(image->file->path);
    AUTO(free) char *directory = path_dirname(image->file->path);
    AUTO(free) char *real_directory = path_dirname(real);

    search_try_in(search, directory, "%s%s", subdirectory, name);
    if (!strings_equal(real, as_given))
        search_try_in(search, real_directory, "%s%s", subdirectory, name);
}

static void search_debuglink(struct search *search, const struct image *binary,
                             const struct stores *stores)
{
    const char *name = read_debuglink(binary).name;
    AUTO(free) char *real = real_path(binary);
    AUTO(free) char *directory = path_dirname(real);

    if (!name)
        return;
    search_beside(search, binary, "", name);
    search_beside(search, binary, ".debug/", name);
    VECTOR_EACH (root, &stores->directories) {
        search_try_in(search, *root, "%s/%s", directory + strspn(directory, "/"), name);
        search_try_in(search, *root, "%s", name);
    }
}

// The bundle for Foo.app/Contents/MacOS/Foo is Foo.app.dSYM.
static void search_dsym(struct search *search, const struct image *binary,
                        const struct stores *stores)
{
    const char *path = binary->file->path;
    const char *inside = strstr(path, "/Contents/MacOS/");

    search_try_in(search, NULL, "%s.dSYM", path);
    if (inside)
        search_try_in(search, NULL, "%.*s.dSYM", (int)(inside - path), path);
    VECTOR_EACH (root, &stores->directories)
        search_try_in(search, *root, "%s.dSYM", path_basename(path));
}

struct search *locate_debug_file(const struct image *binary, const struct locate_options *options)
{
    struct search *search = search_new(SEARCH_DEBUG_FILE, options);
    SCOPED(stores_free) struct stores stores;

    stores_find(options, &stores);
    search->verify = verify_debug_file;
    search->context = (void *)binary;
    search->embedded_path = embedded_debug_path(binary);
    search_set_identity(search, binary->build_id);

    search_try_named_files(search);
    if (binary->pdb_path && !read_debuglink(binary).name) {
        locate_pdb(search, binary);
        return search;
    }
    if (binary->format == &mach_o_format && !binary->is_relocatable)
        search_dsym(search, binary, &stores);
    VECTOR_EACH (directory, &stores.directories)
        search_build_id_tree(search, *directory);
    search_debuglink(search, binary, &stores);
    if (wasm_debug_path(binary))
        locate_named_file(search, binary, wasm_debug_path(binary));
    VECTOR_EACH (directory, &stores.directories)
        search_symbol_store(search, *directory, binary);
    if (binary->format == &elf_format)
        search_cache_and_servers(search, &stores);
    if (binary->pdb_path && !search->found)
        locate_pdb(search, binary);
    return search;
}

static struct shared_link read_shared_link(const struct image *image)
{
    struct cursor cursor = section_cursor(image, ".gnu_debugaltlink");
    struct shared_link link = {.path = cursor_string(&cursor)};

    link.id = cursor_bytes(&cursor, cursor_left(&cursor));
    if (!cursor.failed)
        return link;
    cursor = section_cursor(image, ".debug_sup");
    cursor_skip(&cursor, 2);
    link.is_supplement = cursor_u8(&cursor) != 0;
    link.path = cursor_string(&cursor);
    link.id = cursor_bytes(&cursor, cursor_uleb(&cursor));
    return cursor.failed ? (struct shared_link){0} : link;
}

static struct verdict verify_shared_file(struct search *search, struct image *candidate)
{
    struct shared_link wanted = read_shared_link(search->context);
    struct shared_link own = read_shared_link(candidate);
    struct bytes id = own.is_supplement ? own.id : candidate->build_id;

    if (!id.size || !bytes_equal(id, wanted.id))
        return other_build(search, id);
    return (struct verdict){OUTCOME_FOUND, "found, and its id matches"};
}

// A debug package that is unpacked somewhere other than / keeps its own tree.
static void search_moved_tree(struct search *search, const char *root, const char *path)
{
    const char *in_tree = path_below(path, "/usr/lib/debug");

    search_try_in(search, root, "%s", in_tree ? in_tree : path_basename(path));
    search_build_id_tree(search, root);
}

struct search *locate_shared_file(const struct image *debug, const struct locate_options *options)
{
    struct shared_link link = read_shared_link(debug);
    if (!link.path || link.is_supplement)
        return NULL;

    struct search *search = search_new(SEARCH_SHARED, options);
    AUTO(free) char *real = real_path(debug);
    char *own_tree = strstr(real, "/.build-id/");
    SCOPED(stores_free) struct stores stores;

    stores_find(options, &stores);
    search->verify = verify_shared_file;
    search->context = (void *)debug;
    search->embedded_path = link.path;
    search_set_identity(search, link.id);

    search_beside(search, debug, "", link.path);
    search_beside(search, debug, "", path_basename(link.path));
    if (own_tree) {
        *own_tree = '\0';
        search_moved_tree(search, real, link.path);
    }
    search_try_named_files(search);
    VECTOR_EACH (directory, &stores.directories) {
        search_moved_tree(search, *directory, link.path);
        search_symbol_store(search, *directory, debug);
    }
    search_cache_and_servers(search, &stores);
    return search;
}

void locate_package(struct search *search, const struct image *binary, const struct image *debug)
{
    AUTO(free) char *name = xasprintf("%s.dwp", path_basename(binary->file->path));

    search_try_named_files(search);
    search_beside(search, binary, "", name);
    search_try_in(search, NULL, "%s.dwp", debug->file->path);
    VECTOR_EACH (directory, &search->options->debug_directories)
        search_try_in(search, *directory, "%s", name);
}

void locate_named_file(struct search *search, const struct image *binary, const char *name)
{
    search_beside(search, binary, "", name);
    search_beside(search, binary, "", path_basename(name));
    VECTOR_EACH (directory, &search->options->debug_directories) {
        search_try_in(search, *directory, "%s", name);
        search_try_in(search, *directory, "%s", path_basename(name));
    }
}

// What lies beside the binary comes second, for a build tree that has moved.
void locate_split_file(struct search *search, const struct image *binary,
                       const char *compile_directory)
{
    search_try_in(search, compile_directory, "%s", search->embedded_path);
    locate_named_file(search, binary, search->embedded_path);
    search_try_named_files(search);
}
