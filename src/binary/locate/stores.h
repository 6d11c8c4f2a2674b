// The places that hold debug files by build id: directories, the debuginfod cache and servers.
#pragma once

#include "binary/locate/search.h"

struct stores {
    string_list directories; // the user's, then the system's
    const char *cache;       // or NULL
    string_list servers;
    const char *variable; // that names the servers
    struct arena arena;
};

void stores_find(const struct locate_options *options, struct stores *stores);
void stores_free(struct stores *stores);

// The same for a binary that names a PDB: the places of its symbol path.
void stores_find_for_pdb(const struct locate_options *options, struct stores *stores);

// NULL for an environment variable that is unset or empty.
const char *nonempty_variable(const char *name);

// These need the search's identity, and do nothing without one.
void search_build_id_tree(struct search *search, const char *directory);
void search_symbol_store(struct search *search, const char *directory, const struct image *binary);
void search_cache_and_servers(struct search *search, const struct stores *stores);
