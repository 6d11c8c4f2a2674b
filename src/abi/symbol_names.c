#include "abi/symbol_names.h"

#include "abi/itanium/itanium.h"
#include "abi/microsoft/mangling.h"

static const struct mangling *const manglings[] = {&microsoft_mangling, &itanium_mangling};

static const struct mangling *mangling_of(const char *symbol)
{
    for (size_t i = 0; i < ARRAY_LENGTH(manglings); i++)
        if (manglings[i]->is_own ? manglings[i]->is_own(symbol)
                                 : manglings[i]->kind_of(symbol) != SYMBOL_NOT_MANGLED)
            return manglings[i];
    return NULL;
}

enum symbol_kind symbol_kind_of(const char *symbol)
{
    const struct mangling *mangling = mangling_of(symbol);

    return mangling ? mangling->kind_of(symbol) : SYMBOL_NOT_MANGLED;
}

bool symbol_is_table(const char *symbol, struct span *owner)
{
    const struct mangling *mangling = mangling_of(symbol);

    *owner = (struct span){0};
    if (!mangling || !mangling->table_owner)
        return mangling && mangling->kind_of(symbol) == SYMBOL_VTABLE;
    *owner = mangling->table_owner(symbol);
    return owner->length > 0;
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
