#include "abi/symbol_names.h"

#include "abi/itanium/itanium.h"

static const struct mangling *const manglings[] = {&itanium_mangling};

static const struct mangling *mangling_of(const char *symbol)
{
    for (size_t i = 0; i < ARRAY_LENGTH(manglings); i++)
        if (manglings[i]->kind_of(symbol) != SYMBOL_NOT_MANGLED)
            return manglings[i];
    return NULL;
}

enum symbol_kind symbol_kind_of(const char *symbol)
{
    const struct mangling *mangling = mangling_of(symbol);

    return mangling ? mangling->kind_of(symbol) : SYMBOL_NOT_MANGLED;
}

bool text_add_demangled(struct text *text, const char *symbol)
{
    const struct mangling *mangling = mangling_of(symbol);

    return mangling && mangling->add_signature(text, symbol);
}

bool text_add_demangled_name(struct text *text, const char *symbol)
{
    const struct mangling *mangling = mangling_of(symbol);

    return mangling && mangling->add_name(text, symbol);
}

bool text_add_class_of_symbol(struct text *text, const char *symbol)
{
    const struct mangling *mangling = mangling_of(symbol);

    return mangling && mangling->add_class(text, symbol);
}

bool text_add_demangled_type(struct text *text, const char *mangled)
{
    for (size_t i = 0; i < ARRAY_LENGTH(manglings); i++)
        if (manglings[i]->add_type(text, mangled))
            return true;
    return false;
}

const char *structor_variant(const char *symbol)
{
    const struct mangling *mangling = mangling_of(symbol);

    return mangling ? mangling->structor_variant(symbol) : NULL;
}
