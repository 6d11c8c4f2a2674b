// The state of building one report, shared by the describe*.c files.
#pragma once

#include "inputs/state.h"
#include "inputs/vtable_choice.h"

struct describer {
    struct inputs *inputs;
    const struct report_options *wanted;
    struct arena *arena;
    struct text scratch;
    size_t row_count;
    bool expands;
};

// Moves the scratch text into the report's arena.
const char *keep_scratch(struct describer *describer);

// A name as a person would write it; NULL where it is readable as it is.
const char *shorten_name(struct describer *describer, const char *name);

// inputs_report, but for what is unknown, which the caller is left to log.
struct report *describe_type(struct inputs *inputs, const struct selected *selected,
                             const struct report_options *wanted, struct arena *arena,
                             const struct unknown_reason **unknowns);

// describe_rows.c
void describe_layout(struct describer *describer, const struct layout *layout,
                     struct report *report);

// describe_tables.c: adds to the layout's unknowns.
void describe_vftables(struct describer *describer, struct layout *layout,
                       struct vtable_choice choice, struct report *report);
