// Which allocator a process uses. The heap walk knows only glibc's, and only the versions whose
// source it was written from; under any other, freed memory cannot be told from live.
#pragma once

#include "live/census/code_map.h"

enum {
    NEWEST_KNOWN_GLIBC = 43, // 2.43
};

// The strings are names of files, and live as long as the code map.
struct allocator {
    bool has_shared_glibc;
    unsigned glibc_minor;    // 36 for 2.36; or 0 if its file does not say
    const char *malloc_from; // the module whose malloc takes the place of libc's; or NULL
    const char *new_from;    // the same for operator new
};

// `memory` has the process's bytes.
struct allocator allocator_identify(const struct code_map *code, const struct memory *memory);
