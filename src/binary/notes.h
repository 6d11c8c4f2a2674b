// ELF notes, as in a program's build id and a core file's account of its process.
#pragma once

#include "base/cursor.h"

struct note {
    struct bytes owner, content;
    uint32_t type;
};

// `align` is that of the section or segment. Returns false at the end, or at damage.
bool notes_next(struct cursor *notes, uint64_t align, struct note *note);

// Empty if there is none.
struct bytes notes_find_build_id(struct cursor notes, uint64_t align);
