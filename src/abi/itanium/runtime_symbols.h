// The symbols through which a running program's C++ runtime shows, for the commands that read a
// Linux process. Those always follow this ABI.
#pragma once

#include "binary/symbols.h"

// Whether the file defines `operator new(size_t)`, and is not the C++ library itself.
bool replaces_operator_new(const struct symbols *symbols);

// The guard of a function's static object (section 3.3.3), whose first byte is 0 until the object
// has been constructed. NULL for any other symbol, and for an object that needs no guard.
const struct symbol *find_guard_variable(const struct symbols *symbols,
                                         const struct symbol *object);

// By the name's ending alone, which is far quicker than demangling it.
bool symbol_may_be_destructor(const char *symbol);
