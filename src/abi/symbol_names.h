// What a symbol's name says, in whichever C++ ABI it is mangled.
//
// Each ABI starts its names with a prefix of its own, so a name tells which one can read it. The
// functions that append to a text append nothing and return false for a name that none can.
#pragma once

#include "model/name.h"

enum symbol_kind {
    SYMBOL_NOT_MANGLED,
    SYMBOL_ORDINARY, // a function or a variable
    SYMBOL_THUNK,
    SYMBOL_VTABLE,
    SYMBOL_VTT, // the vfptrs that the constructors of a class with virtual bases hand down
    SYMBOL_CONSTRUCTION_VTABLE,
    SYMBOL_RTTI,
    SYMBOL_RTTI_NAME,
};

enum symbol_kind symbol_kind_of(const char *symbol);

// "ns::Box::put(int) const", with abbreviations such as std::string written out.
bool text_add_demangled(struct text *text, const char *symbol);

// "ns::Box::put"
bool text_add_demangled_name(struct text *text, const char *symbol);

// "ns::Box", for any of its members, thunks or tables.
bool text_add_class_of_symbol(struct text *text, const char *symbol);

// For the mangled name of a type, which need not have a symbol's prefix.
bool text_add_demangled_type(struct text *text, const char *mangled);

// Whether it is one of a class's tables. Where an ABI has several for one class, `owner` receives a
// part of the symbol that they share with each other alone; otherwise it is empty.
bool symbol_is_table(const char *symbol, struct span *owner);

// Which variant of a constructor or destructor a symbol is: "complete", "base", "deleting",
// "vector deleting", "allocating", "unified", or "group" for the name of a COMDAT group. NULL for
// other symbols.
const char *structor_variant(const char *symbol);

// What an ABI provides for the functions above. But for `kind_of` and `add_type`, its functions are
// given only the names that are its own.
struct mangling {
    enum symbol_kind (*kind_of)(const char *symbol);
    bool (*add_signature)(struct text *text, const char *symbol);
    bool (*add_name)(struct text *text, const char *symbol);
    bool (*add_class)(struct text *text, const char *symbol);
    bool (*add_type)(struct text *text, const char *mangled);
    const char *(*structor_variant)(const char *symbol);

    // These two may be NULL. The first spares `kind_of` where that has to parse the name.
    bool (*is_own)(const char *symbol);
    struct span (*table_owner)(const char *symbol);
};
