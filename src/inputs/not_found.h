// Why a name selects nothing, and what to do about it.
#pragma once

#include "inputs/lookup.h"
#include "inputs/named_values.h"

// The whole catalog has been read, and the values of this name. Suggesting other names costs a pass
// over all of them.
struct error *explain_not_found(struct named_values *values, const struct pattern *pattern,
                                bool suggests) MUST_CHECK;

// Appends "; did you mean 'A', 'B'?", or nothing.
void text_add_suggestions(struct text *message, const struct inputs *inputs,
                          const struct pattern *pattern);

// Returns `error`, with what would bring the missing type into the inputs.
struct error *cure_not_found(struct error *error, struct inputs *inputs);
