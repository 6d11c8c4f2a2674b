#include "base/demangle.h"

// libiberty's header would otherwise declare its own basename().
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

static void add_piece(const char *piece, size_t length, void *text)
{
    text_add_span(text, piece, length);
}

static bool demangle(struct text *text, const char *symbol, int options)
{
    size_t start = text->length;

    if (starts_with(symbol, "_Z") &&
        cplus_demangle_v3_callback(symbol, options | DMGL_ANSI | DMGL_VERBOSE, add_piece, text))
        return true;
    text_truncate(text, start);
    return false;
}

bool text_add_demangled(struct text *text, const char *symbol)
{
    return demangle(text, symbol, DMGL_PARAMS);
}

bool text_add_demangled_name(struct text *text, const char *symbol)
{
    return demangle(text, symbol, 0);
}

const char *structor_variant(const char *symbol)
{
    static const char *const constructors[] = {NULL,         "complete", "base",
                                               "allocating", "unified",  "group"};
    static const char *const destructors[] = {NULL,   "deleting", "complete",
                                              "base", "unified",  "group"};
    const char *variant = constructors[is_gnu_v3_mangled_ctor(symbol)];

    return variant ? variant : destructors[is_gnu_v3_mangled_dtor(symbol)];
}
