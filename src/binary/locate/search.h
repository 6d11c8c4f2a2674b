// A search for one file that holds debug info. Every path that is tried is kept with its outcome,
// and no file is accepted until it is shown to be from the same build.
#pragma once

#include "binary/image.h"

enum search_kind {
    SEARCH_DEBUG_FILE,
    SEARCH_OBJECT,      // one that a Mach-O program's debug map names
    SEARCH_MODULE,      // a .pcm or .pch from clang's -gmodules
    SEARCH_SHARED,      // the file that dwz shares between programs
    SEARCH_PACKAGE,     // .dwp
    SEARCH_SPLIT,       // .dwo
    SEARCH_TYPE_SERVER, // the PDB that MSVC's /Zi writes an object's types to
    SEARCH_PRECOMPILED, // the object with the types of a precompiled header
};

enum outcome {
    OUTCOME_FOUND,
    OUTCOME_MISSING,
    OUTCOME_OTHER_BUILD,
    OUTCOME_UNUSABLE, // damaged, without types, or on a server that cannot be reached
};

struct attempt {
    const char *path;
    enum outcome outcome;
    const char *result; // in words
};

struct locate_options {
    string_list debug_files;
    string_list debug_directories;

    // Called during a download, with `total` 0 where it is not known, and with a NULL `what` when
    // the download ends. May be NULL.
    void (*on_download)(const char *what, uint64_t received, uint64_t total);
};

struct verdict {
    enum outcome outcome;
    const char *result;
};

struct search {
    enum search_kind kind;
    const char *embedded_path; // what the binary calls the file, or NULL
    const char *identity;      // the build id or dwo id that it must have, in hex; or NULL
    VECTOR(struct attempt) attempts;
    struct image *found;
    const char *found_path;

    const struct locate_options *options;
    struct verdict (*verify)(struct search *search, struct image *candidate);
    void *context; // for `verify`
    struct arena arena;
};

struct search *search_new(enum search_kind kind, const struct locate_options *options);
void search_free(struct search *search);

void search_set_identity(struct search *search, struct bytes id);
void search_note(struct search *search, const char *path, struct verdict verdict);

// For a path whose file may have changed since it was tried.
void search_try_again(struct search *search, const char *path);

// These do nothing once the file has been found, or for a path that has been tried.
void search_try(struct search *search, const char *path);
void search_try_in(struct search *search, const char *directory, const char *format, ...)
    PRINTF_LIKE(3);
void search_try_named_files(struct search *search);

// Whether the file has been tried, by this path or another.
bool search_has_tried_file(const struct search *search, const char *path);

// The first attempt that met a file or a server and could not use it, or NULL.
const struct attempt *search_first_refusal(const struct search *search);
const char *search_kind_name(enum search_kind kind);
