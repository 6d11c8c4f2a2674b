// --keep, --ignore-intent and --format patch, for the commands that show advice.
#pragma once

#include "cli/run.h"

extern const struct option_table advice_option_table;

struct advice_options run_advice_options(const struct run *run);

// Reports a --keep that names no member of the chosen types, a patch that would replace a source,
// and options that a snapshot cannot follow. Returns whether all is well.
bool run_check_advice_options(struct run *run, struct inputs *inputs, const selection *chosen,
                              bool wants_patch);

void run_print_patch(struct run *run, struct inputs *inputs, const selection *chosen,
                     const struct report_options *wanted);
