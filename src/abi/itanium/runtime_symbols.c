#include "abi/itanium/runtime_symbols.h"

#include "base/text.h"

bool replaces_operator_new(const struct symbols *symbols)
{
    // The C++ library's own operator new comes with its support for exceptions.
    bool is_runtime =
        symbols_find(symbols, "__cxa_throw") || symbols_find(symbols, "_ZSt17__throw_bad_allocv");

    return !is_runtime && symbols_find(symbols, "_Znwm");
}

const struct symbol *find_guard_variable(const struct symbols *symbols, const struct symbol *object)
{
    if (!starts_with(object->name, "_ZZ"))
        return NULL;

    AUTO(free) char *name = xasprintf("_ZGV%s", object->name + strlen("_Z"));
    return symbols_find(symbols, name);
}

bool symbol_may_be_destructor(const char *symbol)
{
    return ends_with(symbol, "D0Ev") || ends_with(symbol, "D1Ev") || ends_with(symbol, "D2Ev");
}
