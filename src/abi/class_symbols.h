// The symbols that belong to each class. Debug info does not link a class to its vtable, so the
// link is the demangled name.
#pragma once

#include "abi/symbol_names.h"
#include "layout/cxx_abi.h"

// Zeroed, it is empty.
struct class_symbols {
    struct arena arena;
    struct map by_class;
};

// Files the vtables, and unless `only_vtables` is set, member functions, thunks and RTTI too. Those
// that are added last are found first.
void class_symbols_add(struct class_symbols *index, struct symbols *symbols, uint32_t build,
                       bool only_vtables);
void class_symbols_free(struct class_symbols *index);

// The list also holds the symbols of the class's namesakes.
const struct class_symbol *class_symbols_find(const struct class_symbols *index,
                                              const struct record *record);
