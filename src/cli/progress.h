// A line on standard error that shows how long work is going. It appears only on a terminal, and
// only once the work has taken long enough to wonder about.
#pragma once

#include "base/memory.h"

// A NULL name ends each of these.
void progress_of_reading(const char *name, uint64_t done, uint64_t total);
void progress_of_download(const char *build_id, uint64_t received, uint64_t total);
void progress_clear(void);
