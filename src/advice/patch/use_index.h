// The places outside a class's body that depend on the order of its members, across many files.
//
//   Cache::Cache(int n) : limit(n), used(0) {}     a constructor
//   struct point origin = {1, 2};                  braces that give values by position
//
// One pass finds both for every name at once, so that each type need not read every file.
#pragma once

#include "advice/patch/source_tree.h"

enum use_kind {
    USE_CONSTRUCTOR,
    USE_BRACES,
};

struct use {
    struct source_file *file;
    uint32_t token; // the constructor's name, or the `{`
    struct use *next;
};

// Zeroed, it is empty.
struct use_index {
    struct arena arena;
    struct map lists;
};

void use_index_add_file(struct use_index *index, struct source_file *file);
void use_index_free(struct use_index *index);

// In the order in which they were added. The name is unqualified, so namesakes are listed too.
const struct use *use_index_find(const struct use_index *index, enum use_kind kind,
                                 struct span name);

// After a type's name or its closing brace, the `{` of an initialiser that depends on the order of
// the members; or 0.
uint32_t find_ordered_braces(const struct source_file *file, uint32_t after_type);
