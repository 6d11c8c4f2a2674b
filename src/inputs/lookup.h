// Finds the records and typedefs in the catalog that a name stands for.
#pragma once

#include "inputs/state.h"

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

// Why there is no hit, with the names that come nearest. The whole catalog has been read.
struct error *explain_not_found(struct inputs *inputs, const struct pattern *pattern) MUST_CHECK;

// "foo.o", or "the 3 inputs".
const char *describe_inputs(struct inputs *inputs);
