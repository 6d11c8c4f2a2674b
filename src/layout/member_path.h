// What lies at a byte offset, as an expression such as `peer.addr[2].port`.
#pragma once

#include "layout/layout.h"
#include "model/store.h"

struct member_path {
    const char *path;          // ends in {vfptr}, <padding> or <unknown> where no member is there
    const char *readable_path; // with its bases named as a person would write them
    const struct type *type;   // or NULL
    uint64_t remainder;        // how far into that member the byte is
};

typedef VECTOR(struct member_path) member_path_list;

// A union, or a byte of bit-fields, gives several. Past the end of the type there is none, unless
// it ends in a flexible array.
void find_member_paths(struct layouts *layouts, const struct store *store,
                       const struct layout *layout, uint64_t offset, struct arena *arena,
                       member_path_list *paths);
