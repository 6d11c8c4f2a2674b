#include "base/path.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

bool path_is_absolute(const char *path)
{
    return path[0] == '/' || (isalpha((unsigned char)path[0]) && path[1] == ':' &&
                              (path[2] == '/' || path[2] == '\\'));
}

const char *path_basename(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? slash + 1 : path;
}

char *path_dirname(const char *path)
{
    const char *slash = strrchr(path, '/');

    if (!slash)
        return xstrdup(".");
    return xstrndup(path, slash == path ? 1 : (size_t)(slash - path));
}

char *path_join(const char *directory, const char *path)
{
    struct text joined = {0};

    if (directory && *directory && strcmp(directory, ".") != 0 && !path_is_absolute(path)) {
        text_add(&joined, directory);
        if (text_last(&joined) != '/')
            text_add_char(&joined, '/');
    }
    text_add(&joined, path);
    return text_take(&joined);
}

void path_normalize(char *path)
{
    char *const start = path + (path[0] == '/');
    char *out = start;
    size_t removable = 0; // parts written so far that a ".." can cancel

    for (const char *part = start; *part;) {
        size_t length = strcspn(part, "/");
        const char *next = part + length + (part[length] == '/');
        bool is_parent = length == 2 && starts_with(part, "..");

        if (is_parent && removable > 0) {
            while (out > start && *--out != '/') {
            }
            removable--;
        } else if (length > 1 || (length == 1 && *part != '.')) {
            if (out > start)
                *out++ = '/';
            memmove(out, part, length);
            out += length;
            removable += !is_parent;
        }
        part = next;
    }
    *out = '\0';
}

char *path_absolute(const char *path)
{
    AUTO(free) char *here = path_is_absolute(path) ? NULL : getcwd(NULL, 0);
    char *absolute = path_join(here, path);

    path_normalize(absolute);
    return absolute;
}

const char *path_below(const char *path, const char *directory)
{
    const char *rest = *directory ? after_prefix(path, directory) : NULL;

    if (!rest)
        return NULL;
    if (ends_with(directory, "/"))
        return rest;
    return *rest == '/' ? rest + 1 : NULL;
}

bool path_matches(const char *path, const char *glob)
{
    while (starts_with(glob, "./"))
        glob += 2;
    while (fnmatch(glob, path, 0) != 0) {
        path = strchr(path, '/');
        if (!path)
            return false;
        path++;
    }
    return true;
}

bool path_is_directory(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}
