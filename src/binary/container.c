#include "binary/container.h"

#include "base/hash.h"
#include "base/map.h"
#include "base/path.h"
#include "binary/archive.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

enum {
    MAX_NESTING_DEPTH = 16, // of lists in lists, and archives in archives
    // Java class files share the universal magic number, and have a version of 45 or more there.
    MAX_SLICES = 32,
    SNIFFED_SIZE = 1024,
};

struct visit {
    const struct container_visitor *visitor;
    unsigned depth;
    size_t reported; // images and errors
    struct map seen; // files met in directories, which links can lead to twice
};

static void visit_bytes(struct visit *visit, struct file *file, struct bytes bytes,
                        const char *name, enum image_origin origin);
static void visit_path(struct visit *visit, const char *path);

static void report(struct visit *visit, const char *name, struct error *error)
{
    visit->reported++;
    visit->visitor->on_error(visit->visitor->context, error_within(error, "%s", name));
}

static bool is_universal(struct bytes bytes)
{
    struct cursor header = cursor_at(bytes, 0, true);

    return (cursor_u32(&header) | 1) == 0xcafebabf && cursor_u32(&header) - 1 < MAX_SLICES;
}

static bool holds_images(struct bytes bytes)
{
    return image_recognize(bytes) || archive_recognize(bytes) || is_universal(bytes);
}

static const char *slice_name(uint32_t cpu)
{
    switch (cpu) {
    case 0x00000007:
        return "i386";
    case 0x01000007:
        return "x86_64";
    case 0x0000000c:
        return "arm";
    case 0x0100000c:
        return "arm64";
    case 0x0200000c:
        return "arm64_32";
    default:
        return "other";
    }
}

static void visit_universal(struct visit *visit, struct file *file, struct bytes bytes,
                            const char *name, enum image_origin origin)
{
    struct cursor header = cursor_at(bytes, 0, true);
    unsigned word = cursor_u32(&header) & 1 ? 8 : 4;

    for (uint32_t left = cursor_u32(&header); left > 0; left--) {
        AUTO(free) char *slice_label = xasprintf("%s(%s)", name, slice_name(cursor_u32(&header)));
        cursor_skip(&header, 4);
        uint64_t offset = cursor_unsigned(&header, word);
        struct bytes slice = bytes_slice(bytes, offset, cursor_unsigned(&header, word));
        cursor_skip(&header, word);

        if (header.failed || !slice.data || is_universal(slice)) {
            report(visit, name, error_damaged("truncated: a slice lies outside the file"));
            return;
        }
        visit_bytes(visit, file, slice, slice_label, origin);
    }
}

static void visit_thin_member(struct visit *visit, const struct file *archive, const char *member,
                              const char *name)
{
    AUTO(free) char *directory = path_dirname(archive->path);
    AUTO(free) char *path = path_join(directory, member);
    AUTO(file_release) struct file *file = NULL;
    if (!file_exists(path)) {
        report(visit, name,
               error_with_cure(error_new(ERROR_INPUT, "%s is missing", path),
                               "a thin archive only names its members; keep them beside it"));
        return;
    }

    struct error *error = file_open(path, &file);

    // `ar` flattens archives that are added to a thin one, so one that names an archive is a loop.
    if (!error && archive_recognize(file->bytes))
        error = error_with_cure(error_new(ERROR_INPUT, "is an archive inside a thin archive"),
                                "pass it by its own name");
    if (error)
        report(visit, name, error);
    else
        visit_bytes(visit, file, file->bytes, name, IMAGE_IN_ARCHIVE);
}

// Archives also carry metadata and import stubs. What is named like an object must be one.
static bool is_object_member(const char *name, struct bytes bytes)
{
    if (ends_with(name, ".rmeta") || ends_with(name, ".rmeta-link"))
        return false;
    return holds_images(bytes) || ends_with(name, ".o") || ends_with(name, ".obj");
}

static void visit_archive(struct visit *visit, struct file *file, struct bytes bytes,
                          const char *name)
{
    SCOPED(archive_end) struct archive archive = archive_begin(bytes);
    struct error *error;
    bool found;

    while (!(error = archive_next(&archive, &found)) && found) {
        const char *member = text_string(&archive.member_name);
        AUTO(free) char *label = xasprintf("%s(%s)", name, member);

        if (archive.is_thin)
            visit_thin_member(visit, file, member, label);
        else if (is_object_member(member, archive.member))
            visit_bytes(visit, file, archive.member, label, IMAGE_IN_ARCHIVE);
    }
    if (error)
        report(visit, name, error);
}

static void visit_bytes(struct visit *visit, struct file *file, struct bytes bytes,
                        const char *name, enum image_origin origin)
{
    struct image *image = NULL;
    struct error *error = NULL;

    if (++visit->depth > MAX_NESTING_DEPTH)
        error = error_damaged("containers are nested more than %d deep", MAX_NESTING_DEPTH);
    else if (archive_recognize(bytes))
        visit_archive(visit, file, bytes, name);
    else if (is_universal(bytes))
        visit_universal(visit, file, bytes, name, origin);
    else
        error = image_open(file, bytes, name, &image);
    visit->depth--;

    if (error)
        report(visit, name, error);
    if (image) {
        visit->reported++;
        visit->visitor->on_image(visit->visitor->context, image, origin);
    }
}

static void visit_file(struct visit *visit, const char *path, enum image_origin origin)
{
    const struct container_visitor *visitor = visit->visitor;
    AUTO(file_release) struct file *file = NULL;
    struct error *error = file_open(path, &file);

    if (error)
        report(visit, path, error);
    else if (visitor->on_other_file && !holds_images(file->bytes) &&
             visitor->on_other_file(visitor->context, file))
        visit->reported++;
    else
        visit_bytes(visit, file, file->bytes, path, origin);
}

static bool is_named_like_object(const char *path, bool takes_other_files)
{
    static const char *const suffixes[] = {".o",  ".obj", ".a",     ".lib", ".so",
                                           ".ko", ".dll", ".dylib", ".exe", ".rlib"};

    ARRAY_EACH (suffix, suffixes, ARRAY_LENGTH(suffixes))
        if (ends_with(path, *suffix))
            return true;
    return takes_other_files && ends_with(path, ".layout.json");
}

// A library's name may also belong to a linker script, as libc.so's does.
static bool is_text(struct bytes bytes)
{
    for (uint64_t i = 0; i < bytes.size; i++)
        if (bytes.data[i] < ' ' && !isspace(bytes.data[i]))
            return false;
    return bytes.size > 0;
}

// A file that is named like an object counts whatever it holds, so that a broken one is reported.
static bool is_object_file(const char *path, bool takes_other_files)
{
    uint8_t start[SNIFFED_SIZE];
    FILE *stream = fopen(path, "rbe");
    size_t size = stream ? fread(start, 1, sizeof start, stream) : 0;

    if (stream)
        (void)fclose(stream);
    if (!stream || holds_images((struct bytes){start, size}))
        return true;
    return is_named_like_object(path, takes_other_files) &&
           (ends_with(path, ".o") || ends_with(path, ".json") ||
            !is_text((struct bytes){start, size}));
}

static int compare_entries(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

static void visit_directory(struct visit *visit, const char *path);

// Hidden directories, such as .git, and links to directories are not entered.
static void visit_entry(struct visit *visit, const char *directory, const char *name)
{
    AUTO(free) char *path = path_join(directory, name);
    bool takes_other_files = visit->visitor->on_other_file != NULL;
    struct stat status;

    if (strings_equal(name, ".") || strings_equal(name, ".."))
        return;
    if (lstat(path, &status) != 0) {
        if (errno != ENOENT) // else a running build has just removed it
            report(visit, path, error_new(ERROR_INPUT, "%s", strerror(errno)));
    } else if (S_ISDIR(status.st_mode)) {
        if (name[0] != '.' || strings_equal(name, ".libs") || strings_equal(name, ".build-id"))
            visit_directory(visit, path);
    } else if (stat(path, &status) != 0) {
        if (is_named_like_object(path, takes_other_files))
            report(visit, path,
                   error_new(ERROR_INPUT, "the link cannot be followed: %s", strerror(errno)));
    } else if (S_ISREG(status.st_mode) &&
               map_add(&visit->seen, hash_mix(status.st_dev, status.st_ino)) &&
               is_object_file(path, takes_other_files)) {
        visit_file(visit, path, IMAGE_IN_DIRECTORY);
    }
}

static void visit_directory(struct visit *visit, const char *path)
{
    AUTO(free) struct dirent **entries = NULL;
    int count = scandir(path, &entries, NULL, compare_entries);

    if (count < 0)
        report(visit, path, error_new(ERROR_INPUT, "%s", strerror(errno)));
    for (int i = 0; i < count; i++) {
        visit_entry(visit, path, entries[i]->d_name);
        free(entries[i]);
    }
}

static char *trim_list_line(char *line)
{
    line += strspn(line, " \t");

    size_t length = strlen(line);
    while (length > 0 && (line[length - 1] == ' ' || line[length - 1] == '\t'))
        line[--length] = '\0';
    if (length >= 2 && line[0] == '"' && line[length - 1] == '"') {
        line[length - 1] = '\0';
        line++;
    }
    return line;
}

// A line is one path. Linkers' lists put several on a line, so a line that names nothing is split
// at spaces if its first word does name something.
static void visit_list_line(struct visit *visit, char *line)
{
    AUTO(free) char *first_word = xstrndup(line, strcspn(line, " \t"));
    struct stat status;
    char *rest = NULL;

    if (stat(line, &status) == 0 || !file_exists(first_word)) {
        visit_path(visit, line);
        return;
    }
    for (char *word = strtok_r(line, " \t", &rest); word; word = strtok_r(NULL, " \t", &rest))
        visit_path(visit, word);
}

static struct error *visit_list(struct visit *visit, const char *path)
{
    AUTO(file_release) struct file *file = NULL;
    SCOPED(text_free) struct text list = {0};

    PASS(file_open(path, &file));
    if (holds_images(file->bytes) || bytes_start_with(file->bytes, "\xff\xfe", 2) ||
        bytes_start_with(file->bytes, "\xfe\xff", 2))
        return error_with_cure(error_new(ERROR_INPUT, "is not a list of paths in UTF-8"),
                               "write one path on each line");

    // `find -print0` ends each path with a NUL.
    for (uint64_t i = bytes_start_with(file->bytes, "\xef\xbb\xbf", 3) ? 3 : 0;
         i < file->bytes.size; i++)
        text_add_char(&list, (char)(file->bytes.data[i] ? file->bytes.data[i] : '\n'));
    text_add_char(&list, '\n');

    char *rest = NULL;
    for (char *line = strtok_r(list.data, "\r\n", &rest); line;
         line = strtok_r(NULL, "\r\n", &rest)) {
        line = trim_list_line(line);
        if (*line && (*line != '#' || file_exists(line)))
            visit_list_line(visit, line);
    }
    return NULL;
}

static void visit_literal_path(struct visit *visit, const char *path)
{
    size_t before = visit->reported;
    bool is_directory = path_is_directory(path);

    if (is_directory)
        visit_directory(visit, path);
    else
        visit_file(visit, path, IMAGE_NAMED);
    map_free(&visit->seen);
    if (visit->reported == before)
        report(visit, path,
               error_with_cure(error_new(is_directory ? ERROR_INPUT : ERROR_NOTHING,
                                         "the %s holds no object files",
                                         is_directory ? "directory" : "archive"),
                               "pass what the compiler made, or build it first"));
}

static void visit_path(struct visit *visit, const char *path)
{
    if (path[0] != '@' || file_exists(path)) {
        visit_literal_path(visit, path);
        return;
    }

    size_t before = visit->reported;
    struct error *error = ++visit->depth > MAX_NESTING_DEPTH
                              ? error_new(ERROR_INPUT, "the list includes itself")
                              : visit_list(visit, path + 1);
    // Once a loop is found the depth stays too great, so that its other branches end at once.
    if (visit->depth <= MAX_NESTING_DEPTH)
        visit->depth--;
    if (!error && visit->reported == before)
        error = error_new(ERROR_INPUT, "the list is empty");
    if (error)
        report(visit, path + 1, error);
}

void container_visit(const char *path, const struct container_visitor *visitor)
{
    visit_path(&(struct visit){.visitor = visitor}, path);
}

void container_visit_literal(const char *path, const struct container_visitor *visitor)
{
    visit_literal_path(&(struct visit){.visitor = visitor}, path);
}
