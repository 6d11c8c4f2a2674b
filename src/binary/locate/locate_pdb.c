#include "binary/locate/locate_pdb.h"

#include "base/path.h"
#include "binary/archive.h"
#include "binary/locate/symbol_store.h"
#include "binary/pdb/pdb.h"

static const char *spell_key(struct search *search, const struct image *image)
{
    SCOPED(text_free) struct text key = {0};

    for (uint64_t i = 0; i < image->build_id.size; i++)
        text_printf(&key, "%02X", image->build_id.data[i]);
    return arena_printf(&search->arena, "%s%X", text_string(&key), image->pdb_age);
}

struct verdict verify_pdb(struct search *search, const struct image *binary,
                          struct image *candidate)
{
    AUTO(error_free) struct error *error = pdb_check_types(candidate);

    if (candidate->build_id.size && !pdb_matches(candidate, binary))
        return (struct verdict){
            OUTCOME_OTHER_BUILD,
            arena_printf(&search->arena, "from another build: its GUID and age are %s, not %s",
                         spell_key(search, candidate), spell_key(search, binary))};
    if (error)
        return (struct verdict){
            OUTCOME_UNUSABLE, arena_printf(&search->arena, "%s; %s", error->message, error->cure)};
    pdb_of(candidate)->binary = binary;
    return (struct verdict){OUTCOME_FOUND, "found, and its GUID and age match"};
}

// NULL for a name that cannot be a file's, which would lead out of a store's folder.
static const char *file_name_of(const char *path)
{
    const char *name = path + strlen(path);

    while (name > path && !strchr("/\\:", name[-1]))
        name--;
    return name[strspn(name, ".")] ? name : NULL;
}

// A relative path may count from where the file is, and has backslashes if it is from Windows.
static void search_embedded_path(struct search *search, const struct image *image, const char *path)
{
    AUTO(free) char *directory = path_dirname(image->file->path);
    AUTO(free) char *real = realpath(image->file->path, NULL);
    AUTO(free) char *as_given = path_absolute(image->file->path);
    AUTO(free) char *portable = xstrdup(path);
    const char *name = file_name_of(path);

    for (char *at = portable; (at = strchr(at, '\\'));)
        *at = '/';
    if (path_is_absolute(portable))
        search_try(search, path);
    else
        search_try_any_case(search, directory, portable);
    if (!name)
        return;
    search_try_any_case(search, directory, name);
    if (real && !strings_equal(real, as_given)) {
        AUTO(free) char *real_directory = path_dirname(real);

        search_try_any_case(search, real_directory, name);
    }
}

// A program and its PDB are often renamed together.
static void search_by_own_name(struct search *search, const struct image *binary)
{
    const char *path = binary->file->path;
    const char *dot = strrchr(path_basename(path), '.');
    AUTO(free) char *renamed = xasprintf("%.*s.pdb", dot ? (int)(dot - path) : INT32_MAX, path);

    if (file_exists(renamed) && !search_has_tried_file(search, renamed))
        search_try(search, renamed);
}

void locate_pdb(struct search *search, const struct image *binary)
{
    const char *name = file_name_of(binary->pdb_path);

    search_embedded_path(search, binary, binary->pdb_path);
    search_by_own_name(search, binary);
    if (name)
        search_symbol_path(search, name, spell_key(search, binary));
}

// A library holds the object of its precompiled header, but not the compiler's PDB.
void locate_object_companion(struct search *search, const struct image *object)
{
    const char *name = file_name_of(search->embedded_path);

    search_try_named_files(search);
    if (search->kind == SEARCH_PRECOMPILED && archive_recognize(object->file->bytes))
        search_try(search, object->file->path);
    search_embedded_path(search, object, search->embedded_path);
    VECTOR_EACH (directory, &search->options->debug_directories)
        if (name)
            search_try_any_case(search, *directory, name);
}
