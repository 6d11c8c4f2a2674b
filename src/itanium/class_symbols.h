// The symbols that belong to each class. DWARF does not link a class to its vtable, so the link is
// the demangled name.
#pragma once

#include "base/text.h"
#include "model/type.h"
#include "object/symbols.h"

struct class_symbol {
    struct symbols *symbols;
    const struct symbol *symbol;
    uint32_t build;
    const struct class_symbol *next;
};

// Zeroed, it is empty.
struct class_symbols {
    struct arena arena;
    struct map by_class;
};

// Files the symbols that start with `prefix`: "_ZTV" for vtables, or "_Z" for member functions,
// thunks, VTTs and RTTI too. Those that are added last are found first.
void class_symbols_add(struct class_symbols *index, struct symbols *symbols, uint32_t build,
                       const char *prefix);
void class_symbols_free(struct class_symbols *index);

// The class in "vtable for C", "construction vtable for B-in-C", "virtual thunk to C::f" or "C::f".
bool text_add_class_of_symbol(struct text *class_name, const char *symbol);

// The list also holds the symbols of the class's namesakes.
const struct class_symbol *class_symbols_find(const struct class_symbols *index,
                                              const struct record *record);
