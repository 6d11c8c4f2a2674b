// A global or static variable as its source declares it, for --variables and for -t.
#pragma once

#include "model/type.h"

struct named_variable {
    const char *name;     // qualified, as a type in its place would be
    const char *function; // that a static variable of C is local to; or NULL
    const char *symbol;   // where the debug info states it; or NULL
    const struct type *type;
    const char *path; // of the declaring file, or NULL
    uint32_t line;    // or 0
    uint32_t build;

    // Where it lies. A format gives either an address or a section with a size, and neither for a
    // thread's variable or one that is only declared.
    uint64_t address;    // or UNKNOWN; in an unlinked object, see image_place_sections
    const char *section; // or NULL
    uint64_t size;       // or UNKNOWN
    bool is_thread_local;
    bool is_defined;
};
