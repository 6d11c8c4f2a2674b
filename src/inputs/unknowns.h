// Says why facts are unknown, and how to cure it. A large program can have thousands of types that
// lack the same few definitions, so each cause is named once, and each cure given once.
#pragma once

#include "inputs/state.h"

struct unknown_log *unknown_log_new(void);
void unknown_log_free(struct unknown_log *log);
void unknown_log_add(struct inputs *inputs, const struct selected *selected,
                     const struct unknown_reason *unknowns);
