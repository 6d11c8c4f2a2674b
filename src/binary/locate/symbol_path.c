#include "binary/locate/symbol_path.h"

#include "base/text.h"
#include "binary/locate/stores.h"

#include <ctype.h>
#include <strings.h>

static bool has_prefix(const char *text, const char *prefix)
{
    return strncasecmp(text, prefix, strlen(prefix)) == 0;
}

static const char *find_cache(struct arena *arena)
{
    const char *caches = nonempty_variable("XDG_CACHE_HOME");
    const char *home = nonempty_variable("HOME");

    if (caches)
        return arena_printf(arena, "%s/layoutdump/symbols", caches);
    return home ? arena_printf(arena, "%s/.cache/layoutdump/symbols", home) : NULL;
}

static char *trim(char *text)
{
    static const char blanks[] = " \t\r\n\"";
    size_t length = strlen(text);

    while (length > 0 && strchr(blanks, text[length - 1]))
        text[--length] = '\0';
    return text + strspn(text, blanks);
}

// An empty store stands for the default cache. So does a folder such as C:\symbols, in a setting
// that was copied from Windows.
static const char *location_of(const struct symbol_path *path, const char *word)
{
    bool is_on_windows = (isalpha((unsigned char)word[0]) && word[1] == ':') || word[0] == '\\';

    return *word && !is_on_windows ? word : path->cache;
}

// `copies` are the directories to its left, which it joins.
static void add_store(struct symbol_path *path, const char *location, string_list *copies)
{
    if (!location)
        return;

    struct symbol_store store = {
        .location = location,
        .is_server = has_prefix(location, "http://") || has_prefix(location, "https://"),
        .copies = ARENA_COPY_VECTOR(&path->arena, copies),
        .copy_count = copies->count,
    };
    VECTOR_PUSH(&path->stores, store);
    if (!store.is_server)
        string_list_add_once(copies, location);
}

static void add_element(struct symbol_path *path, char *element, string_list *caches)
{
    AUTO(free) string_list copies = {0};

    if (has_prefix(element, "cache*")) {
        add_store(path, location_of(path, trim(element + strlen("cache*"))), caches);
        return;
    }
    VECTOR_EACH (cache, caches)
        VECTOR_PUSH(&copies, *cache);

    // The long form of `srv*` names the library that searches: symsrv*symsrv.dll*
    int skipped = has_prefix(element, "symsrv*") ? 2 : has_prefix(element, "srv*") ? 1 : 0;
    for (char *word; (word = strsep(&element, "*"));)
        if (skipped-- <= 0)
            add_store(path, location_of(path, trim(word)), &copies);
}

void symbol_path_find(const struct locate_options *options, struct symbol_path *path)
{
    const char *setting = nonempty_variable("_NT_SYMBOL_PATH");
    AUTO(free) string_list caches = {0};

    *path = (struct symbol_path){0};
    path->cache = find_cache(&path->arena);
    VECTOR_EACH (directory, &options->debug_directories)
        VECTOR_PUSH(&path->stores, (struct symbol_store){.location = *directory});

    char *rest = arena_strdup(&path->arena, setting ? setting : "");
    for (char *element; (element = strsep(&rest, ";"));)
        if (*(element = trim(element)))
            add_element(path, element, &caches);
}

void symbol_path_free(struct symbol_path *path)
{
    VECTOR_FREE(&path->stores);
    arena_free(&path->arena);
}
