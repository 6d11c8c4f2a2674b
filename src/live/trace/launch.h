// Starts a program with the runtime preloaded.
#pragma once

#include "base/error.h"

#include <signal.h>

// `command` ends in NULL, and is looked for in PATH. `mask` is the program's signal mask.
struct error *launch_traced(const char *const *command, const char *trace_path,
                            const sigset_t *mask, pid_t *child) MUST_CHECK;
