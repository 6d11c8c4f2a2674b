#include "base/demangle.h"

// libiberty's header would otherwise declare its own basename().
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>
#include <setjmp.h>

enum {
    // The demangler's stack grows with the symbol, and its own limit of 1,024 is met in practice.
    LONGEST_SYMBOL = 8 << 10,
    // Back references let a short symbol stand for a name of any length.
    LONGEST_DEMANGLED = 1 << 20,
};

struct demangling {
    struct text *text;
    size_t limit;
    jmp_buf way_out; // safe, since this entry point of the demangler allocates nothing
};

static void add_piece(const char *piece, size_t length, void *context)
{
    struct demangling *demangling = context;

    if (demangling->text->length + length > demangling->limit)
        longjmp(demangling->way_out, 1);
    text_add_span(demangling->text, piece, length);
}

static bool run_demangler(struct demangling *demangling, const char *symbol, int options)
{
    if (setjmp(demangling->way_out) != 0)
        return false;
    return cplus_demangle_v3_callback(symbol, options, add_piece, demangling);
}

static bool demangle(struct text *text, const char *symbol, int options)
{
    size_t start = text->length;
    struct demangling demangling = {.text = text, .limit = start + LONGEST_DEMANGLED};

    if (starts_with(symbol, "_Z") && strlen(symbol) <= LONGEST_SYMBOL &&
        run_demangler(&demangling, symbol,
                      options | DMGL_ANSI | DMGL_VERBOSE | DMGL_NO_RECURSE_LIMIT))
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
    if (strlen(symbol) > LONGEST_SYMBOL)
        return NULL;

    const char *variant = constructors[is_gnu_v3_mangled_ctor(symbol)];
    return variant ? variant : destructors[is_gnu_v3_mangled_dtor(symbol)];
}
