// For the documents of `check` and `diff`, which must not read as a pass after an error.
#pragma once

#include "cli/run.h"

// Why the run has fallen short so far; or NULL.
static inline const char *run_failure(const struct run *run)
{
    return run->code == EXIT_BAD_INPUT ? "an input is unreadable or damaged; see the log"
           : run->code == EXIT_NOTHING ? "something that was to be checked is missing; see the log"
                                       : NULL;
}
