#include "advice/patch/source_tree.h"

#include "base/escape.h"
#include "base/hash.h"
#include "base/path.h"
#include "binary/file.h"

#include <sys/stat.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

enum {
    MAX_SOURCE_SIZE = 1 << 28,
};

void source_tree_free(struct source_tree *tree)
{
    VECTOR_EACH (file, &tree->files)
        source_file_free(*file);
    VECTOR_FREE(&tree->files);
    map_free(&tree->by_path);
    arena_free(&tree->arena);
}

int64_t modification_time(const char *path)
{
    struct stat status;

    if (stat(path, &status) != 0)
        return 0;
    return MIN(status.st_mtim.tv_sec, INT64_MAX / 1000000000 - 1) * INT64_C(1000000000) +
           status.st_mtim.tv_nsec;
}

// NULL for a file that lies elsewhere.
static const char *below_root(struct source_tree *tree, const char *real_path)
{
    if (!tree->root) {
        AUTO(free) char *root = realpath(".", NULL);

        tree->root = root ? arena_strdup(&tree->arena, root) : NULL;
    }
    if (!tree->root)
        return NULL;
    return tree->root[1] ? path_below(real_path, tree->root) : real_path + 1;
}

static const char *read_source(struct source_tree *tree, const char *path,
                               struct source_file **result)
{
    AUTO(file_release) struct file *opened = NULL;
    AUTO(error_free) struct error *error = file_open(path, &opened);

    if (error)
        return arena_printf(&tree->arena, "cannot be read (%s)", error->message);
    if (opened->bytes.size == 0 || opened->bytes.size > MAX_SOURCE_SIZE)
        return opened->bytes.size ? "is too large" : "is empty";
    if (memchr(opened->bytes.data, 0, opened->bytes.size))
        return "holds NUL bytes, as UTF-16 does";

    struct source_file *file = ARENA_NEW(&tree->arena, struct source_file);
    *file = (struct source_file){
        .path = arena_strdup(&tree->arena, path),
        .text = arena_strndup(&tree->arena, (const char *)opened->bytes.data, opened->bytes.size),
        .size = (uint32_t)opened->bytes.size,
        .modified = modification_time(path),
    };
    source_file_scan(file);
    VECTOR_PUSH(&tree->files, file);
    map_put(&tree->by_path, hash_string(path), file);
    *result = file;
    return NULL;
}

const char *source_tree_open(struct source_tree *tree, const char *path, struct source_file **file)
{
    AUTO(free) char *real_path = realpath(path, NULL);
    SCOPED(text_free) struct text printable = {0};

    if (!real_path || !file_exists(real_path))
        return "is missing";

    const char *relative = below_root(tree, real_path);
    if (!relative)
        return "is not below the current directory";
    text_add_printable(&printable, relative);
    if (!strings_equal(text_string(&printable), relative) || strchr(relative, '\t'))
        return "has a name that a patch cannot hold";
    *file = map_get(&tree->by_path, hash_string(relative));
    return *file ? NULL : read_source(tree, relative, file);
}
