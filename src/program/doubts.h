// Says why facts are unknown, and how to cure it. A large program can have thousands of types that
// lack the same few definitions, so each cause is named once, and each cure given once.
#pragma once

#include "program/program.h"

struct doubt_log *doubt_log_new(void);
void doubt_log_free(struct doubt_log *log);
void doubt_log_add(struct program *program, const struct selected *selected,
                   const struct doubt *doubts);
