#include "cli/hints.h"

#include <unistd.h>

enum {
    MAX_TYPING_MISTAKES = 2,
};

static const char *find_similar_option(const struct command *command, const char *name,
                                       size_t mistakes)
{
    for (const struct option_table *const *table = command->tables; *table; table++)
        ARRAY_EACH (spec, (*table)->specs, (*table)->count)
            if (edit_distance(name, spec->name, mistakes) <= mistakes ||
                starts_with(spec->name, name))
                return spec->name;
    return NULL;
}

char *hint_for_option(const struct command *command, const char *written)
{
    const char *name = after_prefix(written, "--");

    if (strings_equal(written, "-C") || strings_equal(name, "class_name"))
        return xasprintf("pahole's %s NAME is -t NAME here", written);
    for (size_t mistakes = 1; name && *name && mistakes <= MAX_TYPING_MISTAKES; mistakes++) {
        const char *similar = find_similar_option(command, name, mistakes);

        for (const struct command *const *other = commands; *other && !similar; other++)
            similar = find_similar_option(*other, name, mistakes);
        if (similar)
            return xasprintf("did you mean '--%s'?", similar);
    }
    return NULL;
}

static bool is_missing(const char *path)
{
    return access(path, F_OK) != 0;
}

struct error *refuse_mistyped_command(const char *word)
{
    static const char *const live_commands[] = {"census", "trace", "replay"};

    // A capital is more likely a type's name, and a dot or a slash a file's.
    if (word[strspn(word, "abcdefghijklmnopqrstuvwxyz")] || !is_missing(word))
        return NULL;
    for (size_t i = 0; !WITH_LIVE && i < ARRAY_LENGTH(live_commands); i++)
        if (strings_equal(word, live_commands[i]))
            return error_new(ERROR_INPUT,
                             "this layoutdump was built without '%s', by 'make LIVE=0'", word);
    for (const struct command *const *each = commands + 1; *each; each++) {
        const char *name = (*each)->name;
        size_t mistakes = strlen(word) == strlen(name) ? MAX_TYPING_MISTAKES : 1; // a swap is two

        if (edit_distance(word, name, mistakes) <= mistakes)
            return error_new(ERROR_INPUT,
                             "'%s' is no file and no command; did you mean 'layoutdump %s'?", word,
                             name);
    }
    return NULL;
}

const char *find_type_among_paths(const struct common_options *options)
{
    if (options->query.types.count)
        return NULL;
    VECTOR_EACH (path, &options->paths)
        if (!strpbrk(*path, "./@") && is_missing(*path))
            return *path;
    return NULL;
}
