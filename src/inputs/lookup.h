// Finds the records and typedefs in the catalog that a name stands for.
#pragma once

#include "inputs/state.h"
#include "model/name_index.h"

// A record by its own name, or a typedef.
struct hit {
    const struct definition *definition;
    const struct type *alias;
};

typedef VECTOR(struct hit) hit_list;

bool definition_is_listed(const struct definition *definition);

// Appends only the best matches: a type in the inputs before one in --types-from, and one at
// namespace scope before a typedef inside a class.
void look_up_name(struct inputs *inputs, const struct pattern *pattern, hit_list *hits);
// The same among `candidates` alone, for a caller that has many patterns and has narrowed each
// down.
void look_up_name_among(struct inputs *inputs, const struct pattern *pattern,
                        const hit_list *candidates, hit_list *hits);
void look_up_glob(const struct inputs *inputs, const char *glob, hit_list *hits);

// Whether the text has a wildcard that cannot be part of a name, as that of `Array<Klass*>` is.
bool is_surely_glob(const char *typed);

enum catalog_list {
    CATALOG_DEFINITIONS,
    CATALOG_ALIASES,
    CATALOG_NAMED_TYPEDEFS,
    CATALOG_DECLARED_NAMES,
    CATALOG_LIST_COUNT,
};

// The positions in one of the catalog's lists of the names that match, with no typedef expanded.
void look_up_positions(struct inputs *inputs, enum catalog_list list, const struct pattern *pattern,
                       position_list *found);

// Appends the snapshots' types that the pattern could name. One can come twice.
void look_up_stored(struct inputs *inputs, const struct pattern *pattern, report_list *candidates);

// name_index_find, for both spellings of a pattern.
void pattern_find_candidates(const struct pattern *pattern, const struct name_context *context,
                             struct name_index *index, position_list *found);

// Lookups go through an index of the catalog, which they build as needed. It may be NULL.
void catalog_index_free(struct catalog_index *index);

// "foo.o", or "the 3 inputs".
const char *describe_inputs(struct inputs *inputs);
