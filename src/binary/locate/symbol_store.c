#include "binary/locate/symbol_store.h"

#include "base/path.h"
#include "binary/locate/cabinet.h"
#include "binary/locate/download.h"
#include "binary/locate/symbol_path.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

struct lookup {
    struct search *search;
    const struct symbol_store *store;
    const char *name, *key;
    const char *packed_name;
    const char *cache; // where this store's files are unpacked or downloaded; or NULL
};

static char *join_any_case(const char *directory, const char *name)
{
    char *path = path_join(directory, name);
    DIR *listing = access(path, F_OK) == 0 ? NULL : opendir(directory);

    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        if (strcasecmp(entry->d_name, name) == 0) {
            free(path);
            path = path_join(directory, entry->d_name);
            break;
        }
    if (listing)
        closedir(listing);
    return path;
}

static char *find_any_case(const char *directory, const char *relative)
{
    AUTO(free) char *parts = xstrdup(relative);
    char *path = xstrdup(directory);
    char *rest = NULL;

    for (char *part = strtok_r(parts, "/", &rest); part; part = strtok_r(NULL, "/", &rest)) {
        AUTO(free) char *parent = path;

        path = join_any_case(parent, part);
    }
    return path;
}

void search_try_any_case(struct search *search, const char *directory, const char *relative)
{
    AUTO(free) char *path = search->found ? NULL : find_any_case(directory, relative);

    if (path)
        search_try(search, path);
}

static char *path_in_store(const struct lookup *lookup, const char *root, const char *file)
{
    AUTO(free) char *marker = join_any_case(root, "index2.txt");
    AUTO(free)
    char *relative = xasprintf("%.*s/%s/%s/%s", file_exists(marker) ? 2 : 0, lookup->name,
                               lookup->name, lookup->key, file);

    return find_any_case(root, relative);
}

// A file is written under another name and then renamed, so that no other run meets half of it.
struct partial_file {
    char *path;
    FILE *stream;
};

static void partial_file_discard(struct partial_file *file)
{
    if (file->stream) {
        (void)fclose(file->stream);
        (void)unlink(file->path);
    }
    free(file->path);
}

// Returns false with `errno` set.
static bool partial_file_create(struct partial_file *file, const char *destination,
                                const char *purpose)
{
    file->path = xasprintf("%s.%s-%ld", destination, purpose, (long)getpid());
    for (char *slash = file->path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        (void)mkdir(file->path, ACCESSPERMS);
        *slash = '/';
    }
    file->stream = fopen(file->path, "wbe");
    return file->stream != NULL;
}

static struct verdict unusable(struct search *search, const char *what, const char *cause)
{
    return (struct verdict){OUTCOME_UNUSABLE, arena_printf(&search->arena, "%s: %s", what, cause)};
}

static struct verdict cannot_write(const struct lookup *lookup)
{
    const char *cause = strerror(errno);
    AUTO(free) char *what = xasprintf("it cannot be kept in %s", lookup->cache);

    return unusable(lookup->search, what, cause);
}

// Only the right build's file goes into the cache. `origin` is where it came from.
static void keep_if_right(const struct lookup *lookup, struct partial_file *file,
                          const char *origin, const char *how)
{
    struct search *search = lookup->search;
    AUTO(free) char *destination = path_in_store(lookup, lookup->cache, lookup->name);
    AUTO(image_close) struct image *image = NULL;
    AUTO(error_free) struct error *error = image_open_path(file->path, origin, &image);
    struct verdict verdict =
        error ? (struct verdict){OUTCOME_UNUSABLE, error->message} : search->verify(search, image);

    if (verdict.outcome == OUTCOME_FOUND && rename(file->path, destination) != 0)
        verdict = cannot_write(lookup);
    if (verdict.outcome != OUTCOME_FOUND) {
        search_note(search, origin, verdict);
        return;
    }
    search_note(search, origin, (struct verdict){OUTCOME_FOUND, how});
    search->found_path = NULL;
    search_try_again(search, destination);
}

static bool create_in_cache(const struct lookup *lookup, struct partial_file *file,
                            const char *purpose, const char *origin)
{
    AUTO(free)
    char *destination = lookup->cache ? path_in_store(lookup, lookup->cache, lookup->name) : NULL;

    if (!destination)
        search_note(lookup->search, origin,
                    unusable(lookup->search, "there is no cache", "set HOME or XDG_CACHE_HOME"));
    else if (!partial_file_create(file, destination, purpose))
        search_note(lookup->search, origin, cannot_write(lookup));
    return file->stream != NULL;
}

static void unpack(const struct lookup *lookup, const char *cabinet, const char *origin)
{
    SCOPED(partial_file_discard) struct partial_file file = {0};

    if (!create_in_cache(lookup, &file, "unpacking", origin))
        return;

    const char *failure = extract_cabinet(cabinet, file.path);
    if (failure)
        search_note(lookup->search, origin,
                    unusable(lookup->search, "it cannot be unpacked", failure));
    else
        keep_if_right(lookup, &file, origin, "unpacked into the cache");
}

// The text is a path, perhaps after "PATH:", or "MSG:" and the reason why there is no file.
static void follow_pointer(struct search *search, const char *pointer)
{
    AUTO(file_release) struct file *file = NULL;
    if (!succeeded(file_open(pointer, &file)) || file->bytes.size == 0)
        return;

    AUTO(free) char *text = xstrndup((const char *)file->bytes.data, MIN(file->bytes.size, 4096));
    char *line = text + (starts_with(text, "\xef\xbb\xbf") ? 3 : 0);
    line[strcspn(line, "\r\n")] = '\0';
    if (starts_with(line, "MSG:")) {
        search_note(search, pointer, unusable(search, "the store says", line + strlen("MSG:")));
        return;
    }

    const char *target = starts_with(line, "PATH:") ? line + strlen("PATH:") : line;
    AUTO(free) char *directory = path_dirname(pointer);
    AUTO(free) char *result = xasprintf("points to %s", target);
    search_note(search, pointer, (struct verdict){OUTCOME_MISSING, result});
    search_try_in(search, directory, "%s", target);
}

static void search_directory(const struct lookup *lookup, const char *root)
{
    struct search *search = lookup->search;
    AUTO(free) char *plain = path_in_store(lookup, root, lookup->name);
    AUTO(free) char *packed = path_in_store(lookup, root, lookup->packed_name);
    AUTO(free) char *pointer = path_in_store(lookup, root, "file.ptr");

    search_try(search, plain);
    if (!search->found && file_exists(packed)) {
        AUTO(free)
        char *unpacked = lookup->cache ? path_in_store(lookup, lookup->cache, lookup->name) : NULL;

        if (unpacked && file_exists(unpacked))
            search_try(search, unpacked);
        if (!search->found)
            unpack(lookup, packed, packed);
    }
    if (!search->found && file_exists(pointer))
        follow_pointer(search, pointer);
}

static void add_url_part(struct text *url, const char *part)
{
    if (text_last(url) != '/')
        text_add_char(url, '/');
    for (; *part; part++)
        text_printf(url, isalnum((unsigned char)*part) || strchr("-._~", *part) ? "%c" : "%%%02X",
                    (unsigned char)*part);
}

// Returns whether the server answered that it has no such file.
static bool fetch(const struct lookup *lookup, const char *name)
{
    SCOPED(partial_file_discard) struct partial_file file = {0};
    SCOPED(text_free) struct text url = {0};

    text_add(&url, lookup->store->location);
    add_url_part(&url, lookup->name);
    add_url_part(&url, lookup->key);
    add_url_part(&url, name);
    if (!create_in_cache(lookup, &file, "downloading", url.data))
        return false;

    struct verdict verdict = download_file(lookup->search, url.data, lookup->name, file.stream);
    if (verdict.outcome == OUTCOME_FOUND && fflush(file.stream) != 0)
        verdict = cannot_write(lookup);
    if (verdict.outcome != OUTCOME_FOUND)
        search_note(lookup->search, url.data, verdict);
    else if (name == lookup->packed_name)
        unpack(lookup, file.path, url.data);
    else
        keep_if_right(lookup, &file, url.data, "downloaded into the cache");
    return verdict.outcome == OUTCOME_MISSING;
}

// A server's file.ptr is not asked for: it would let the server name a file on this machine.
static void search_server(const struct lookup *lookup)
{
    AUTO(free)
    char *cached = lookup->cache ? path_in_store(lookup, lookup->cache, lookup->name) : NULL;

    if (cached)
        search_try(lookup->search, cached);
    if (!lookup->search->found && fetch(lookup, lookup->name))
        fetch(lookup, lookup->packed_name);
    if (cached && !lookup->search->found) { // leave no empty folders behind
        for (int i = 0; i < 2; i++) {
            *strrchr(cached, '/') = '\0';
            (void)rmdir(cached);
        }
    }
}

// A copy only saves time later, so a failure to make one does not matter now.
static void copy_to(const struct lookup *lookup, const char *root)
{
    const struct image *found = lookup->search->found;
    AUTO(free) char *destination = path_in_store(lookup, root, lookup->name);
    SCOPED(partial_file_discard) struct partial_file file = {0};

    if (!files_are_same(destination, found->file->path) &&
        partial_file_create(&file, destination, "copying") &&
        fwrite(found->bytes.data, found->bytes.size, 1, file.stream) == 1 &&
        fflush(file.stream) == 0)
        (void)rename(file.path, destination);
}

void search_symbol_path(struct search *search, const char *name, const char *key)
{
    SCOPED(symbol_path_free) struct symbol_path path;
    AUTO(free) char *packed_name = xasprintf("%.*s_", (int)strlen(name) - 1, name);
    struct lookup lookup = {.search = search, .name = name, .key = key, .packed_name = packed_name};

    symbol_path_find(search->options, &path);
    for (size_t i = 0; i < path.stores.count && !search->found; i++) {
        const struct symbol_store *store = lookup.store = &path.stores.items[i];

        lookup.cache = store->copy_count ? store->copies[0] : path.cache;
        if (store->is_server) {
            search_server(&lookup);
        } else {
            search_try_any_case(search, store->location, name);
            search_directory(&lookup, store->location);
        }
        for (size_t j = 0; search->found && j < store->copy_count; j++)
            copy_to(&lookup, store->copies[j]);
    }
    if (path.cache && !search->found) {
        AUTO(free) char *cached = path_in_store(&lookup, path.cache, name);

        search_try(search, cached);
    }
}
