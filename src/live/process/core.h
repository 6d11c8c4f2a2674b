// A Linux core file, from the kernel or from gdb.
#pragma once

#include "live/process/memory.h"

// `memory` must be freed after a failure too. Errors do not repeat the path.
struct error *core_open(const char *path, struct memory *memory) MUST_CHECK;
