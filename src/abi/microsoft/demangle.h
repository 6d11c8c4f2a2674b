// The parser behind mangling.h.
#pragma once

#include "base/arena.h"
#include "base/vector.h"

enum thunk_form {
    NO_THUNK,
    ADJUSTOR_THUNK,
    VTORDISP_THUNK,
};

struct demangled {
    const char *scope;      // "ns::Box", or ""
    const char *name;       // "put"
    const char *parameters; // "(int) const"; "" for data
    const char *code;       // of a special name, such as "_7" for a vftable; or ""
    size_t name_length;     // how much of the symbol the name and scope take
    enum thunk_form thunk;
    bool is_member;
    const char **path; // of a table
    size_t path_length;
};

// The strings live as long as `arena`.
bool demangle_symbol(const char *symbol, struct arena *arena, struct demangled *result);

// For a class's unique name, such as ".?AVBox@ns@@". NULL if it cannot be read.
const char *demangle_class(const char *unique_name, struct arena *arena);
