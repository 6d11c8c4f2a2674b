// A file's bytes in memory. The members of an archive share one, so it is counted.
#pragma once

#include "base/error.h"

struct file {
    char *path;
    struct bytes bytes;
    struct file *previous_mapped, *next_mapped;
    unsigned users;
    bool is_mapped;
};

// Errors do not repeat the path. Pipes are read to their end.
struct error *file_open(const char *path, struct file **result) MUST_CHECK;
struct file *file_share(struct file *file);
void file_release(struct file *file);
DEFINE_AUTO(struct file, file_release)

// The path of the file that is mapped at an address, or NULL. A fatal signal's handler may call it.
const char *file_mapped_at(const void *address);

// Whether `path` is a regular file. Paths that come from inside an input are checked with this
// first, since opening a pipe or a device could block or never end.
bool file_exists(const char *path);
bool file_is_empty(const char *path);

// When it was last changed, in nanoseconds since 1970; 0 if that cannot be told.
uint64_t file_modified(const char *path);
bool files_are_same(const char *a, const char *b);

// For bytes that will all be read soon. Where they are a large part of a mapped file, several
// threads map their pages now, so that one thread does not have to, a fault at a time.
void file_map_pages(struct bytes bytes, unsigned threads);

// For bytes that are unlikely to be read again. Where they are a large part of a mapped file, they
// stop counting as the program's memory. They can still be read.
void file_forget_pages(struct bytes bytes);
