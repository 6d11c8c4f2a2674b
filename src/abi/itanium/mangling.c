// Itanium's mangled names (section 5.1), read by libiberty's demangler.
//
//   _ZN2ns3Box3putEi    ns::Box::put(int)
//   _ZTVN2ns3BoxE       vtable for ns::Box; the letter after _ZT tells the kind of special name
#include "abi/itanium/itanium.h"
#include "model/name.h"

// libiberty's header would otherwise declare its own basename().
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>
#include <setjmp.h>

enum {
    // The demangler's stack grows with the symbol, and its own limit of 1,024 is met in practice.
    MAX_SYMBOL_LENGTH = 8 << 10,
    // Back references let a short symbol stand for a name of any length.
    MAX_DEMANGLED_LENGTH = 1 << 20,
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
    struct demangling demangling = {.text = text, .limit = start + MAX_DEMANGLED_LENGTH};

    if (strlen(symbol) <= MAX_SYMBOL_LENGTH &&
        run_demangler(&demangling, symbol,
                      options | DMGL_ANSI | DMGL_VERBOSE | DMGL_NO_RECURSE_LIMIT))
        return true;
    text_truncate(text, start);
    return false;
}

static bool add_signature(struct text *text, const char *symbol)
{
    return demangle(text, symbol, DMGL_PARAMS);
}

static bool add_name(struct text *text, const char *symbol)
{
    return demangle(text, symbol, 0);
}

static const char *variant_of(const char *symbol)
{
    static const char *const constructors[] = {NULL,         "complete", "base",
                                               "allocating", "unified",  "group"};
    static const char *const destructors[] = {NULL,   "deleting", "complete",
                                              "base", "unified",  "group"};
    if (strlen(symbol) > MAX_SYMBOL_LENGTH)
        return NULL;

    const char *variant = constructors[is_gnu_v3_mangled_ctor(symbol)];
    return variant ? variant : destructors[is_gnu_v3_mangled_dtor(symbol)];
}

static enum symbol_kind kind_of(const char *symbol)
{
    if (!starts_with(symbol, "_Z"))
        return SYMBOL_NOT_MANGLED;
    switch (symbol[2] == 'T' ? symbol[3] : 0) {
    case 'V':
        return SYMBOL_VTABLE;
    case 'T':
        return SYMBOL_VTT;
    case 'C':
        return SYMBOL_CONSTRUCTION_VTABLE;
    case 'I':
        return SYMBOL_RTTI;
    case 'S':
        return SYMBOL_RTTI_NAME;
    case 'h': // non-virtual
    case 'v': // virtual
    case 'c': // covariant
        return SYMBOL_THUNK;
    default:
        return SYMBOL_ORDINARY;
    }
}

// What is local to a function is mangled as Z, the function and E (section 5.1.6). main and extern
// "C" functions have no parameters there, so they come back looking like namespaces: `main::Local`.
static void mark_c_functions(struct text *demangled, const char *symbol)
{
    for (const char *at = symbol + strlen("_Z"); (at = strchr(at, 'Z')); at++) {
        char *name = NULL;
        size_t length = at[1] >= '1' && at[1] <= '9' ? strtoul(at + 1, &name, 10) : 0;

        if (length == 0 || length >= strlen(name) || name[length] != 'E')
            continue;

        AUTO(free) char *scope = xasprintf("%.*s::", (int)length, name);
        for (size_t from = 0; strstr(demangled->data + from, scope); from += length) {
            from = (size_t)(strstr(demangled->data + from, scope) - demangled->data);
            if (from == 0 || !is_name_character(demangled->data[from - 1]))
                text_insert(demangled, from + length, "()");
        }
    }
}

// The class in "vtable for C", "construction vtable for B-in-C", "virtual thunk to C::f" or "C::f".
static bool add_class(struct text *class_name, const char *symbol)
{
    SCOPED(text_free) struct text demangled = {0};
    bool is_data = starts_with(symbol, "_ZT") && symbol[3] && strchr("VTISC", symbol[3]);

    if (!add_name(&demangled, symbol))
        return false;
    mark_c_functions(&demangled, symbol);

    const char *start = text_string(&demangled);
    const char *marker = !is_data ? " thunk to " : symbol[3] == 'C' ? "-in-" : " for ";
    if (starts_with(symbol, "_ZT") && strstr(start, marker))
        start = strstr(start, marker) + strlen(marker);

    struct span name = span_of(start);
    if (!is_data)
        name_last_part(name, &name);
    text_add_span(class_name, name.start, name.length);
    return name.length > 0;
}

static bool add_type(struct text *text, const char *mangled)
{
    AUTO(free) char *symbol = xasprintf("%s%s", starts_with(mangled, "_Z") ? "" : "_Z", mangled);

    return add_name(text, symbol);
}

const struct mangling itanium_mangling = {
    .kind_of = kind_of,
    .add_signature = add_signature,
    .add_name = add_name,
    .add_class = add_class,
    .add_type = add_type,
    .structor_variant = variant_of,
};
