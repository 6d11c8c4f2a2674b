#include "binary/locate/stores.h"

#include "base/path.h"
#include "binary/locate/debuginfod.h"
#include "binary/locate/symbol_path.h"

const char *nonempty_variable(const char *name)
{
    const char *value = getenv(name);

    return value && *value ? value : NULL;
}

// The same choice as libdebuginfod makes.
static const char *find_cache(struct arena *arena)
{
    const char *home = nonempty_variable("HOME");
    const char *old = home ? arena_printf(arena, "%s/.debuginfod_client_cache", home) : NULL;

    if (nonempty_variable("DEBUGINFOD_CACHE_PATH"))
        return nonempty_variable("DEBUGINFOD_CACHE_PATH");
    if (old && path_is_directory(old))
        return old;
    if (nonempty_variable("XDG_CACHE_HOME"))
        return arena_printf(arena, "%s/debuginfod_client", nonempty_variable("XDG_CACHE_HOME"));
    return home ? arena_printf(arena, "%s/.cache/debuginfod_client", home) : NULL;
}

void stores_find(const struct locate_options *options, struct stores *stores)
{
    const char *urls = nonempty_variable("DEBUGINFOD_URLS");
    char *rest = NULL;

    *stores = (struct stores){.variable = "DEBUGINFOD_URLS"};
    VECTOR_EACH (directory, &options->debug_directories)
        string_list_add_once(&stores->directories, *directory);
    string_list_add_once(&stores->directories, "/usr/lib/debug");
    stores->cache = find_cache(&stores->arena);

    char *words = arena_strdup(&stores->arena, urls ? urls : "");
    for (char *url = strtok_r(words, " \t\n", &rest); url; url = strtok_r(NULL, " \t\n", &rest))
        if (!starts_with(url, "ima:")) // a signature policy, not a server
            string_list_add_once(&stores->servers, url);
}

void stores_find_for_pdb(const struct locate_options *options, struct stores *stores)
{
    SCOPED(symbol_path_free) struct symbol_path path;

    symbol_path_find(options, &path);
    *stores = (struct stores){.variable = "_NT_SYMBOL_PATH"};
    stores->cache = path.cache ? arena_strdup(&stores->arena, path.cache) : NULL;
    VECTOR_EACH (store, &path.stores)
        string_list_add_once(store->is_server ? &stores->servers : &stores->directories,
                             arena_strdup(&stores->arena, store->location));
}

void stores_free(struct stores *stores)
{
    VECTOR_FREE(&stores->directories);
    VECTOR_FREE(&stores->servers);
    arena_free(&stores->arena);
}

void search_build_id_tree(struct search *search, const char *directory)
{
    if (search->identity && strlen(search->identity) > 2)
        search_try_in(search, directory, ".build-id/%.2s/%s.debug", search->identity,
                      search->identity + 2);
}

// The Simple Symbol Query Protocol pads a short ELF build id to 20 bytes.
void search_symbol_store(struct search *search, const char *directory, const struct image *binary)
{
    static const char zeros[] = "0000000000000000000000000000000000000000";
    const char *id = search->identity;

    if (id && binary->format == &mach_o_format) {
        search_try_in(search, directory, "_.dwarf/mach-uuid-sym-%s/_.dwarf", id);
    } else if (id && binary->format == &elf_format) {
        search_try_in(search, directory, "_.debug/elf-buildid-sym-%s/_.debug", id);
        search_try_in(search, directory, "_.debug/elf-buildid-sym-%s%s/_.debug", id,
                      zeros + MIN(strlen(id), strlen(zeros)));
    }
}

void search_cache_and_servers(struct search *search, const struct stores *stores)
{
    if (!search->identity)
        return;
    if (stores->cache) {
        AUTO(free) char *path = xasprintf("%s/%s/debuginfo", stores->cache, search->identity);

        // The client leaves an empty file to remember that no server had this one.
        if (file_is_empty(path) && !search->found)
            search_note(search, path, (struct verdict){OUTCOME_MISSING, "not found"});
        else
            search_try(search, path);
    }
    if (stores->servers.count && !search->found)
        search_servers(search, stores);
}
