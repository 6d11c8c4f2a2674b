// Types written as C and C++ write them, in the one spelling that spelling.h also produces.
#pragma once

#include "base/text.h"
#include "model/type.h"

enum type_style {
    TYPE_AS_DECLARED,      // typedef names are kept
    TYPE_WITHOUT_TYPEDEFS, // as in a template argument or a mangled name
    TYPE_AS_SOURCE,        // typedef names are kept, and C gets its `struct` and `enum`
};

void text_add_type(struct text *text, const struct type *type, enum type_style style);

// "int (*name)[3]", with no semicolon.
void text_add_declaration(struct text *text, const struct type *type, const char *name,
                          enum type_style style);

// Writes a named type, with its `struct` or `enum` if it needs one.
struct type_namer {
    void (*add_name)(void *context, struct text *text, const struct type *type);
    void *context;
};

// As TYPE_AS_SOURCE, for a caller that knows how each name is written in some scope.
void text_add_declaration_with(struct text *text, const struct type *type, const char *name,
                               const struct type_namer *namer);

// "(int, char*) const"
void text_add_parameters(struct text *text, const struct type *function, enum type_style style);
