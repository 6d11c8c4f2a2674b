// Enums and variables, for a name that is no record's.
//
// Reading them slows the scan of every unit and changes what counts as the same type. So they are
// read only after a name has missed, through a second handle over the same builds.
#pragma once

#include "inputs/state.h"
#include "model/name_index.h"
#include "report/enums.h"

// The caller sets `inputs`, and zeroes the rest.
struct named_values {
    struct inputs *inputs;
    struct inputs *handle;
    problem_list problems;
    struct keywords read;
    struct name_index enum_names, variable_names;
    struct map reported;
};

void named_values_free(struct named_values *values);

// Reads what the patterns could name, unless that has been read.
void named_values_read(struct named_values *values, const struct pattern *patterns, size_t count);

// Whether the text is written `enum NAME`, and so asks for no record.
bool asks_for_enum(const char *typed);

// Returns whether the pattern names an enum. Appends those that no earlier call has appended to
// `enums`, which may be NULL. They last as long as the inputs.
bool named_values_find_enums(struct named_values *values, const struct query *query,
                             const struct pattern *pattern, enum_report_list *enums);

// Says that the name is an enum's or a variable's; NULL if it is neither.
struct error *named_values_explain(struct named_values *values, const struct pattern *pattern)
    MUST_CHECK;
