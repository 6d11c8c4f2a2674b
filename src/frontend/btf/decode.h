// Turns BTF types into those of the store, with the names that DWARF would give them.
//
// BTF keeps one copy of each type, so two structs that hold equal nameless unions share that union.
// A nameless type is therefore decoded once for each use, and named after it:
//
//   typedef struct { int counter; } atomic_t;      atomic_t
//   struct event { struct { int x, y; } pos; };    event::<unnamed-type-pos>
#pragma once

#include "base/error.h"
#include "model/store.h"

struct btf;

// BTF holds each string once, so its offset stands for it, and is quicker to look up than its text.
struct recent_name {
    uint32_t offset;
    const char *name;
};

// The caller sets the fields down to `wants_enumerators`, and zeroes the rest.
struct btf_decoder {
    const struct btf *btf; // validated
    struct store *store;
    const struct toolchain *toolchain;
    uint32_t build;
    uint32_t first_id;       // of the types that are not a base's
    bool has_distilled_base; // whose records have a name and a size, but no members
    bool wants_enumerators;

    VECTOR(const struct record *) named_by_use; // those from `first_id` on that have been decoded
    const struct type **by_id;                  // two for each: through a pointer, and by value
    struct map by_use;                          // those that lead to a nameless type
    struct recent_name *recent_names;
    bool has_narrow_integers;
    unsigned depth;
    struct error *error; // once it is set, every function here returns NULL
};

void btf_decoder_free(struct btf_decoder *decoder);

// With the definitions of what it holds by value. `variable` names it if it has no name of its own,
// and may be NULL.
const struct type *btf_decode(struct btf_decoder *decoder, uint32_t id, const char *variable);
