// Where a build keeps its variables. Debug info gives a variable's type, but it is the symbol table
// that knows its section, whether the linker kept it, and its true size: an initialized flexible
// array makes a variable larger than its type.
//
// The two are paired by address where there is one, since symbols are named in many ways. A
// function's `static int n` can be n.0, f.n or a mangled name.
#pragma once

#include "frontend/build.h"
#include "model/named_variable.h"

struct storage_place {
    const struct symbol *symbol; // or NULL
    const char *section;         // or NULL
    uint64_t size;               // UNKNOWN where only the type tells
    bool is_alias;               // another variable has the same bytes
};

struct storage *storage_new(struct build *build);
void storage_free(struct storage *storage);
DEFINE_AUTO(struct storage, storage_free)

// Returns false for a variable that the linker dropped, or that has been placed before, as an
// inline variable is by every unit. `type_size` may be UNKNOWN.
bool storage_place(struct storage *storage, const struct named_variable *variable,
                   uint64_t type_size, struct storage_place *place);

typedef VECTOR(struct storage_place) storage_place_list;

// Appends the data symbols that no variable has been paired with.
void storage_list_rest(struct storage *storage, storage_place_list *rest);
