// Microsoft's symbol path: the places that hold PDB files, from --debug-dir and _NT_SYMBOL_PATH.
//
//   /builds;srv*/near*/far*https://example.com/symbols;cache*/keep;srv*/last
//
// An element is a directory, or a chain of stores that is searched from the left. What one store
// has is copied to those on its left, and to any `cache*` before the chain.
#pragma once

#include "binary/locate/search.h"

struct symbol_store {
    const char *location; // a directory or a URL
    bool is_server;
    const char **copies; // the directories that keep what is found here
    size_t copy_count;
};

struct symbol_path {
    VECTOR(struct symbol_store) stores; // in the order of the search
    const char *cache; // for what is downloaded or unpacked and has no other place; or NULL
    struct arena arena;
};

void symbol_path_find(const struct locate_options *options, struct symbol_path *path);
void symbol_path_free(struct symbol_path *path);
