// --format patch: advice as a change to the original lines.
//
// Declarations that are written from debug info lose comments, initialisers and annotations. A
// patch moves the author's own text instead, and so has to read the source:
//
//   source_file.c, statements.c    tokens, and what a class's body declares
//   class_body.c                   ties those to the debug info, and notices a changed file
//   line_moves.c, crossing.c       the members' lines, and what they may not pass
//   constructors.c, initializer*   the order of initialisation
//   unified_diff.c                 the output
//
// A type is patched whole or not at all. Wherever the text leaves doubt, it is declined.
#pragma once

#include "advice/patch/use_index.h"
#include "advice/reorder.h"

// Zeroed but for `advisor`, it is empty.
struct patch {
    struct advisor *advisor;
    struct source_tree tree;
    struct use_index uses;
    size_t indexed_count; // of the tree's files
};

struct patch_request {
    const struct record *record;
    const struct reordering *order;
    const string_list *aliases;
    int64_t built; // see modification_time
};

struct patch_outcome {
    const char *obstacle; // why the type is declined; or NULL
    // "a.c:12", for each initialiser that was seen to depend on the order. There may be others.
    const char **initializers;
    size_t initializer_count;
    const char *newer_source; // the path, if it agrees with the build but was saved after it
};

void patch_free(struct patch *patch);

// Names a file that may hold constructors or initialisers. One that cannot be read is passed over.
void patch_add_source(struct patch *patch, const char *path);

struct patch_outcome patch_add_type(struct patch *patch, const struct patch_request *request,
                                    struct arena *arena);

// The files come in the order of their names.
void patch_write(struct patch *patch, struct text *out);
