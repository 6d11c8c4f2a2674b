// The store owns every type, and keeps one copy of each. A caller describes a type in a draft on
// its own stack and gets back the lasting copy.
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "base/shared_map.h"
#include "model/name.h"
#include "model/type.h"

struct store {
    struct arena arena;
    struct store *owner; // of a branch, which has only an arena of its own; else NULL
    struct shared_map strings, toolchains, types;
    struct map records;

    // What lets people leave parts of a name out.
    struct shared_map inline_namespaces;  // by the hash of the identifier
    struct shared_map required_arguments; // by an instance's name and total, to an atomic_size_t
};

void store_free(struct store *store);

// A branch lets another thread add anything but records to the store. What it adds is at once the
// store's own. Neither function may run while such a thread does.
struct store store_branch(struct store *store, size_t expected_types);
void store_close_branch(struct store *branch);

// NULL stays NULL.
const char *store_string(struct store *store, const char *string);

// A conversion is named after its type, which each class may spell differently, so that is
// respelled.
const char *store_method_name(struct store *store, const char *name, const struct type *function);

const struct toolchain *store_toolchain(struct store *store, const struct toolchain *draft);

// A draft's strings and types must be the store's own already; its arrays are copied.
const struct type *store_type(struct store *store, const struct type *draft);
const struct record *store_record(struct store *store, const struct record *draft);

void store_note_inline_namespace(struct store *store, const char *identifier);

// How many of an instance's `total` arguments have no default. A note counts only where its total
// is that of the name, since a compiler can leave some parameters undescribed.
void store_note_required_arguments(struct store *store, const char *instance, size_t required,
                                   size_t total);
size_t store_required_arguments(const struct store *store, struct span instance, size_t total);
