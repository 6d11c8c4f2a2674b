// The source files that a patch may read: those below the current directory. None is ever written.
#pragma once

#include "advice/patch/source_file.h"
#include "base/arena.h"
#include "base/map.h"

typedef VECTOR(struct source_file *) source_file_list;

// Zeroed, it is empty.
struct source_tree {
    struct arena arena;
    const char *root;
    struct map by_path; // real ones, so that a file with two names is read once
    source_file_list files;
};

void source_tree_free(struct source_tree *tree);

// Returns NULL and sets `file`, or returns what is wrong, as a phrase such as "is missing".
const char *source_tree_open(struct source_tree *tree, const char *path, struct source_file **file);

// In nanoseconds since 1970; 0 if there is no such file.
int64_t modification_time(const char *path);
