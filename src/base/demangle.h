// Symbol names as source text, through libiberty.
#pragma once

#include "base/text.h"

// Appends the demangled form of an Itanium C++ name, with abbreviations such as std::string
// written out. Appends nothing and returns false for any other name.
bool text_add_demangled(struct text *text, const char *symbol);

// The same without a function's parameters and return type.
bool text_add_demangled_name(struct text *text, const char *symbol);

// Which variant of a constructor or destructor a symbol is: "complete", "base", "deleting",
// "allocating", "unified", or "group" for the name of a COMDAT group. NULL for other symbols.
const char *structor_variant(const char *symbol);
