#include "gate/repository.h"

#include "base/hash.h"
#include "base/path.h"
#include "binary/file.h"
#include "inputs/query.h"
#include "inputs/system_code.h"

#include <sys/stat.h>
#include <unistd.h>

// In a submodule and in a linked work tree, .git is a file.
static bool is_work_tree(const char *directory)
{
    AUTO(free) char *marker = path_join(directory, ".git");

    return access(marker, F_OK) == 0;
}

// A CI job's checkout comes before a submodule in it.
static const char *find_root(const char *start, struct arena *arena)
{
    static const char *const variables[] = {"GITHUB_WORKSPACE", "CI_PROJECT_DIR"};
    AUTO(free) char *checkout = NULL;

    ARRAY_EACH (variable, variables, ARRAY_LENGTH(variables)) {
        AUTO(free) char *named = getenv(*variable) ? realpath(getenv(*variable), NULL) : NULL;

        if (named && !checkout && (strings_equal(start, named) || path_below(start, named)))
            checkout = TAKE(named);
    }
    if (checkout && is_work_tree(checkout))
        return arena_strdup(arena, checkout);

    AUTO(free) char *directory = xstrdup(start);
    for (char *slash; (slash = strrchr(directory, '/')); *slash = '\0')
        if (is_work_tree(directory))
            return arena_strdup(arena, directory);
    return checkout ? arena_strdup(arena, checkout) : NULL;
}

void repository_open(struct repository *repository)
{
    AUTO(free) char *here = path_absolute(".");

    *repository = (struct repository){0};
    repository->here = arena_strdup(&repository->arena, here);
    repository->root = find_root(here, &repository->arena);
}

void repository_close(struct repository *repository)
{
    map_free(&repository->relative_by_path);
    map_free(&repository->shown_by_path);
    map_free(&repository->folders);
    arena_free(&repository->arena);
}

static const char *below(const char *path, const char *directory)
{
    return path && directory && strlen(directory) > 1 ? path_below(path, directory) : NULL;
}

// -ffile-prefix-map leaves relative paths, which are most often relative to the root already.
static const char *resolve_relative(struct repository *repository, const char *path)
{
    AUTO(free) char *from_root = path_join(repository->root, path);
    AUTO(free) char *from_here = path_absolute(path);
    const char *rest = below(from_here, repository->root);
    char *clean =
        arena_strdup(&repository->arena,
                     rest && !file_exists(from_root) && file_exists(from_here) ? rest : path);

    path_normalize(clean);
    return clean;
}

// Most files share their folder with others, so it is looked at only once.
struct source_folder {
    const char *real_path; // or NULL
    const char *root;      // of its repository; or NULL
};

static const struct source_folder *folder_of(struct repository *repository, const char *file)
{
    AUTO(free) char *path = path_dirname(file);
    struct source_folder *folder = map_get(&repository->folders, hash_string(path));

    if (folder)
        return folder;

    AUTO(free) char *real = realpath(path, NULL);
    folder = ARENA_NEW(&repository->arena, struct source_folder);
    folder->real_path = real ? arena_strdup(&repository->arena, real) : NULL;
    folder->root =
        real && !repository->root ? find_root(real, &repository->arena) : repository->root;
    map_put(&repository->folders, hash_string(path), folder);
    return folder;
}

static char *real_path_of(struct repository *repository, const char *path)
{
    const char *folder = folder_of(repository, path)->real_path;
    struct stat status;

    if (!folder || lstat(path, &status) != 0)
        return NULL;
    return S_ISREG(status.st_mode) ? path_join(folder, path_basename(path)) : realpath(path, NULL);
}

// The compiler may have reached the file through a symbolic link, which CI systems do not follow. A
// build folder may lie outside the repository, whose root is then found from the source file.
static const char *resolve_absolute(struct repository *repository, const char *path)
{
    AUTO(free) char *real = real_path_of(repository, path);
    const char *root = real ? folder_of(repository, real)->root : repository->root;
    const char *rest = below(real, root);
    rest = rest ? rest : below(path, root ? root : repository->here);
    rest = rest || root ? rest : below(real, repository->here);
    return rest ? arena_strdup(&repository->arena, rest) : "";
}

const char *repository_relative(struct repository *repository, const char *path)
{
    uint64_t key = hash_string(path);
    const char *relative = map_get(&repository->relative_by_path, key);

    if (!relative) {
        relative = path_is_absolute(path) ? resolve_absolute(repository, path)
                                          : resolve_relative(repository, path);
        map_put(&repository->relative_by_path, key, relative);
    }
    return *relative ? relative : NULL;
}

static const char *choose_name(struct repository *repository, const struct report_place *place)
{
    const char *relative = repository_relative(repository, place->path);

    if (relative)
        return relative;
    if (file_exists(place->path) || !place->file)
        return place->path;
    // The build was made on another machine, in a checkout that lay somewhere else.
    relative = path_is_absolute(place->file) ? NULL : repository_relative(repository, place->file);
    return relative ? relative : place->file;
}

const char *repository_show(struct repository *repository, const struct report_place *place)
{
    uint64_t key = hash_mix_string(hash_string(place->path), place->file);

    if (!map_has(&repository->shown_by_path, key))
        map_put(&repository->shown_by_path, key,
                arena_strdup(&repository->arena, choose_name(repository, place)));
    return map_get(&repository->shown_by_path, key);
}

bool repository_is_system(const struct repository *repository, const struct report *report,
                          const struct report_place *place)
{
    const char *rest =
        strings_equal(repository->root, "/usr") ? NULL : below(place->path, repository->root);
    AUTO(free) char *inside = rest ? xasprintf("./%s", rest) : NULL;

    if (!inside && place->path == report->path)
        return report->is_system;
    return is_system_type(report->name, inside ? inside : place->path, report->language);
}
