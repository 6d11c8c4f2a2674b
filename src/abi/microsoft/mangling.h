// Microsoft's mangled names. Parts come innermost first, and each ends in '@':
//
//   ?put@Box@ns@@QEAAXH@Z     ns::Box::put(int)
//   ??_8D@@7BB@@@             the vbtable of D for its base B
//
// The scheme has no specification. This reads what clang writes, which follows MSVC.
#pragma once

#include "abi/symbol_names.h"
#include "base/arena.h"
#include "base/vector.h"

extern const struct mangling microsoft_mangling;

enum table_kind {
    TABLE_NONE,
    TABLE_VFTABLE,
    TABLE_VBTABLE,
    TABLE_LOCATOR, // RTTI's "complete object locator", one for each vftable
};

enum table_kind table_kind_of(const char *symbol);

// Appends the classes that tell a table from its class's others, in canonical spelling.
bool read_table_path(const char *symbol, struct arena *arena, string_list *path);

bool is_vtordisp_thunk(const char *symbol);

// How the constructors' names start, for the class that a table belongs to: "??0Box@ns@@".
void text_add_constructor_prefix(struct text *text, const char *table);
