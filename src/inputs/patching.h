// Following the advice on selected types in their sources.
#pragma once

#include "inputs/inputs.h"

struct patch_counts {
    size_t patched, declined;
};

// Appends a unified diff. What is declined, and what to look at by hand, go to the problems as
// notes.
struct patch_counts inputs_write_patch(struct inputs *inputs, const selection *chosen,
                                       const struct report_options *wanted, struct text *out);

// Whether the inputs were compiled from this file.
bool inputs_have_source(struct inputs *inputs, const char *path);

// Whether --keep with this name would hold a member of any of the types.
bool inputs_have_member(struct inputs *inputs, const selection *chosen, const char *name);
