// Paths as text. Results that are `char *` belong to the caller.
#pragma once

#include "base/text.h"

// Also true of Windows paths such as C:/src, which cross-built files hold.
bool path_is_absolute(const char *path);

const char *path_basename(const char *path);
char *path_dirname(const char *path);

// `path` itself if it is absolute or `directory` is NULL or empty.
char *path_join(const char *directory, const char *path);

// Drops "." and "name/.." parts in place, without looking at the file system.
void path_normalize(char *path);

// Normalized, and relative to the current directory if `path` is not absolute.
char *path_absolute(const char *path);

// What follows `directory` and its slash in `path`, or NULL if `path` lies elsewhere.
const char *path_below(const char *path, const char *directory);

// Whether `glob` matches the whole path or its last parts. `*` also matches slashes.
bool path_matches(const char *path, const char *glob);

bool path_is_directory(const char *path);
