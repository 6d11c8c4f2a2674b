#include "inputs/compile/database.h"

#include "base/path.h"
#include "binary/file.h"
#include "inputs/compile/source_kind.h"

#include <json-c/json.h>

#define DATABASE_NAME "compile_commands.json"

enum {
    MAX_FILES_SEARCHED_FOR_INCLUDE = 200,
};

struct database_entry {
    const char *file, *directory;
    json_object *command; // a string or an array of strings
    enum language language;
};

struct database {
    const char *path;
    json_object *document;
    VECTOR(struct database_entry) entries; // those of C and C++
    struct arena arena;
};

char *database_find(const char *source)
{
    static const char *const places[] = {DATABASE_NAME, "build/" DATABASE_NAME};
    AUTO(free) char *folder = path_absolute(source);

    for (char *slash; (slash = strrchr(folder, '/'));) {
        *slash = '\0';
        ARRAY_EACH (place, places, ARRAY_LENGTH(places)) {
            AUTO(free) char *path = xasprintf("%s/%s", folder, *place);

            if (file_exists(path))
                return TAKE(path);
        }
    }
    return NULL;
}

void database_free(struct database *database)
{
    json_object_put(database->document);
    VECTOR_FREE(&database->entries);
    arena_free(&database->arena);
    free(database);
}
DEFINE_AUTO(struct database, database_free)

const char *database_path(const struct database *database)
{
    return database->path;
}

// json-c also takes the comments and trailing commas that people write. An empty file has no entry.
static struct error *parse_document(struct bytes bytes, json_object **document)
{
    size_t mark = bytes_start_with(bytes, "\xef\xbb\xbf", 3) ? 3 : 0;
    SCOPED(text_free) struct text text = {0};

    if (bytes_start_with(bytes, "\xff\xfe", 2) || bytes_start_with(bytes, "\xfe\xff", 2))
        return error_with_cure(error_new(ERROR_INPUT, "is in UTF-16"), "save it as UTF-8");
    if (bytes.size >= INT32_MAX)
        return error_new(ERROR_INPUT, "is larger than 2 GiB");
    text_add_span(&text, (const char *)bytes.data + mark, bytes.size - mark);
    if (!text.data[strspn(text.data, " \t\r\n")])
        return NULL;

    json_tokener *tokener = json_tokener_new();
    *document = json_tokener_parse_ex(tokener, text.data, (int)text.length + 1);
    enum json_tokener_error cause = json_tokener_get_error(tokener);
    size_t end = MIN(json_tokener_get_parse_end(tokener), text.length);
    size_t line = 1;

    json_tokener_free(tokener);
    for (size_t i = 0; i < end; i++)
        line += text.data[i] == '\n';
    if (cause != json_tokener_success || end < strlen(text.data))
        return error_new(ERROR_INPUT, "line %zu: invalid JSON: %s", line,
                         cause == json_tokener_success ? "text follows its end"
                                                       : json_tokener_error_desc(cause));
    if (!json_object_is_type(*document, json_type_array))
        return error_new(ERROR_INPUT, "is not a list of compile commands");
    return NULL;
}

static json_object *field_of(json_object *object, const char *key, json_type type)
{
    json_object *value = NULL;

    return json_object_object_get_ex(object, key, &value) && json_object_is_type(value, type)
               ? value
               : NULL;
}

static const char *absolute_from(struct database *database, const char *folder, const char *path)
{
    AUTO(free) char *joined = path_join(folder, path);
    AUTO(free) char *absolute = path_absolute(joined);

    return arena_strdup(&database->arena, absolute);
}

// A directory that is relative, or left out, counts from the database's own.
static struct error *add_entry(struct database *database, const char *folder, json_object *object)
{
    json_object *file = field_of(object, "file", json_type_string);
    json_object *directory = field_of(object, "directory", json_type_string);
    json_object *arguments = field_of(object, "arguments", json_type_array);
    struct database_entry entry = {
        .command = arguments ? arguments : field_of(object, "command", json_type_string)};

    if (!file)
        return error_new(ERROR_INPUT, "has no \"file\"");
    if (!entry.command)
        return error_new(ERROR_INPUT, "has neither a \"command\" string nor an \"arguments\" list");

    const struct source_kind *kind = source_kind_of(json_object_get_string(file));
    if (!kind)
        return NULL;
    entry.language = kind->language;
    entry.directory =
        absolute_from(database, folder, directory ? json_object_get_string(directory) : ".");
    entry.file = absolute_from(database, entry.directory, json_object_get_string(file));
    VECTOR_PUSH(&database->entries, entry);
    return NULL;
}

struct error *database_open(const char *named, struct database **result)
{
    AUTO(free)
    char *path = path_is_directory(named) ? path_join(named, DATABASE_NAME) : xstrdup(named);
    AUTO(free) char *folder = path_dirname(path);
    AUTO(database_free) struct database *database = xcalloc(1, sizeof *database);
    AUTO(file_release) struct file *file = NULL;

    database->path = arena_strdup(&database->arena, path);
    TRY(file_open(path, &file), "%s", path);
    TRY(parse_document(file->bytes, &database->document), "%s", path);
    for (size_t i = 0; database->document && i < json_object_array_length(database->document); i++)
        TRY(add_entry(database, folder, json_object_array_get_idx(database->document, i)),
            "%s: entry %zu", path, i + 1);
    *result = TAKE(database);
    return NULL;
}

static size_t count_common_folders(const char *a, const char *b)
{
    size_t count = 0;

    for (; *a && *a == *b; a++, b++)
        count += *a == '/';
    return count;
}

static bool have_same_stem(const char *a, const char *b)
{
    size_t length = (size_t)(strrchr(path_basename(a), '.') - path_basename(a)) + 1;

    return strncmp(path_basename(a), path_basename(b), length) == 0;
}

// In order of weight: the file itself, the language, the folders in common, the same name with
// another ending, and lying no deeper than that.
static uint64_t nearness(const struct database_entry *entry, const char *source, const char *real,
                         enum language language)
{
    bool is_same_stem = have_same_stem(source, entry->file);
    size_t common =
        MAX(count_common_folders(source, entry->file), count_common_folders(real, entry->file));

    if (is_same_stem && files_are_same(source, entry->file))
        return UINT64_MAX;
    return (uint64_t)(entry->language == language) << 48 | common << 2 |
           (uint64_t)is_same_stem << 1 | (common == count_common_folders(entry->file, entry->file));
}

static bool mentions(const char *path, const char *name)
{
    AUTO(file_release) struct file *file = NULL;

    return file_exists(path) && succeeded(file_open(path, &file)) &&
           memmem(file->bytes.data, file->bytes.size, name, strlen(name));
}

// Among those that are equally near, one that includes the header comes first.
static const struct database_entry *find_nearest(const struct database *database, const char *path,
                                                 enum language language)
{
    AUTO(free) char *source = path_absolute(path);
    AUTO(free) char *real = realpath(path, NULL);
    SCOPED_VECTOR(const struct database_entry *) nearest = {0};
    uint64_t best = 0;

    VECTOR_EACH (entry, &database->entries) {
        uint64_t score = nearness(entry, source, real ? real : source, language);

        nearest.count = score > best ? 0 : nearest.count;
        best = MAX(best, score);
        if (score == best)
            VECTOR_PUSH(&nearest, entry);
    }
    for (size_t i = 0; nearest.count > 1 && i < MIN(nearest.count, MAX_FILES_SEARCHED_FOR_INCLUDE);
         i++)
        if (mentions(nearest.items[i]->file, path_basename(source)))
            return nearest.items[i];
    return nearest.count ? nearest.items[0] : NULL;
}

static struct error *list_words(struct database *database, json_object *command, string_list *words)
{
    if (json_object_is_type(command, json_type_string))
        return split_words(json_object_get_string(command), &database->arena, words);
    for (size_t i = 0; i < json_object_array_length(command); i++) {
        json_object *word = json_object_array_get_idx(command, i);

        if (!json_object_is_type(word, json_type_string))
            return error_new(ERROR_INPUT, "an argument is not a string");
        VECTOR_PUSH(words, json_object_get_string(word));
    }
    return NULL;
}

// A "command" can be a line for a shell, such as `cd lib && cc -c a.c && mv a.o ..`. Leaves only
// the words of the part that names the file, and follows each `cd` before it.
static void keep_compiling_part(struct database *database, string_list *words,
                                struct compile_command *command)
{
    static const char *const separators[] = {"&&", "||", ";", "|"};
    bool names_file = false;
    size_t kept = 0;

    VECTOR_EACH (word, words) {
        bool ends_part = false;

        ARRAY_EACH (separator, separators, ARRAY_LENGTH(separators))
            ends_part |= strings_equal(*word, *separator);
        if (ends_part && names_file)
            break;
        if (ends_part && kept == 2 && strings_equal(words->items[0], "cd"))
            command->directory = absolute_from(database, command->directory, words->items[1]);
        names_file |= strings_equal(path_basename(*word), path_basename(command->file));
        if (ends_part)
            kept = 0;
        else
            words->items[kept++] = *word;
    }
    words->count = kept;
}

static bool is_launcher(const char *word)
{
    static const char *const launchers[] = {"ccache", "sccache", "distcc", "icecc", "env"};

    ARRAY_EACH (launcher, launchers, ARRAY_LENGTH(launchers))
        if (strings_equal(path_basename(word), *launcher))
            return true;
    return strchr(word, '=') != NULL;
}

struct error *database_command_for(struct database *database, const char *source,
                                   enum language language, struct compile_command *command)
{
    const struct database_entry *entry = find_nearest(database, source, language);
    AUTO(free) string_list words = {0};
    if (!entry)
        return NULL;

    *command = (struct compile_command){.file = entry->file, .directory = entry->directory};
    TRY(list_words(database, entry->command, &words), "%s: the command for %s", database->path,
        entry->file);
    keep_compiling_part(database, &words, command);
    TRY(compile_flags_add(&command->flags, &words, command->directory, &database->arena),
        "%s: the command for %s", database->path, entry->file);
    VECTOR_EACH (word, &words)
        if (!command->compiler && !is_launcher(*word))
            command->compiler = *word;

    bool is_cxx_driver = command->compiler && strstr(path_basename(command->compiler), "++");
    command->language = command->flags.language != LANGUAGE_OTHER ? command->flags.language
                        : is_cxx_driver                           ? LANGUAGE_CXX
                                                                  : entry->language;
    return NULL;
}
