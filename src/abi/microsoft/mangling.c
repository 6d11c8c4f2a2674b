#include "abi/microsoft/mangling.h"

#include "abi/microsoft/demangle.h"
#include "model/spelling.h"

enum table_kind table_kind_of(const char *symbol)
{
    return starts_with(symbol, "??_7")    ? TABLE_VFTABLE
           : starts_with(symbol, "??_8")  ? TABLE_VBTABLE
           : starts_with(symbol, "??_R4") ? TABLE_LOCATOR
                                          : TABLE_NONE;
}

bool read_table_path(const char *symbol, struct arena *arena, string_list *path)
{
    struct demangled table;

    if (!demangle_symbol(symbol, arena, &table))
        return false;
    ARRAY_EACH (name, table.path, table.path_length) {
        SCOPED(text_free) struct text canonical = {0};

        text_add_canonical(&canonical, *name);
        VECTOR_PUSH(path, arena_strdup(arena, text_string(&canonical)));
    }
    return true;
}

static enum thunk_form thunk_form_of(const char *symbol)
{
    SCOPED(arena_free) struct arena arena = {0};
    struct demangled function;

    return demangle_symbol(symbol, &arena, &function) ? function.thunk : NO_THUNK;
}

bool is_vtordisp_thunk(const char *symbol)
{
    return thunk_form_of(symbol) == VTORDISP_THUNK;
}

static bool is_own(const char *symbol)
{
    return symbol[0] == '?';
}

static enum symbol_kind kind_of(const char *symbol)
{
    if (starts_with(symbol, "??_R"))
        return SYMBOL_RTTI;
    if (table_kind_of(symbol) != TABLE_NONE)
        return SYMBOL_VTABLE;
    return thunk_form_of(symbol) == NO_THUNK ? SYMBOL_ORDINARY : SYMBOL_THUNK;
}

static const char *structor_variant_of(const char *symbol)
{
    static const char *const variants[][2] = {
        {"??0", "complete"},         {"??1", "base"}, {"??_D", "complete"}, {"??_G", "deleting"},
        {"??_E", "vector deleting"},
    };

    for (size_t i = 0; i < ARRAY_LENGTH(variants); i++)
        if (starts_with(symbol, variants[i][0]))
            return variants[i][1];
    return NULL;
}

static void add_qualified_name(struct text *text, const struct demangled *symbol)
{
    text_printf(text, "%s%s%s", symbol->scope, *symbol->scope ? "::" : "", symbol->name);
}

static bool add_name(struct text *text, const char *symbol)
{
    SCOPED(arena_free) struct arena arena = {0};
    struct demangled parts;

    if (!demangle_symbol(symbol, &arena, &parts))
        return false;
    add_qualified_name(text, &parts);
    return true;
}

// A deleting destructor's parameter of flags is the ABI's, and no part of the function.
static bool add_signature(struct text *text, const char *symbol)
{
    static const char *const thunks[] = {"", "adjustor thunk to ", "vtordisp thunk to "};
    SCOPED(arena_free) struct arena arena = {0};
    struct demangled parts;

    if (!demangle_symbol(symbol, &arena, &parts))
        return false;
    text_add(text, thunks[parts.thunk]);
    add_qualified_name(text, &parts);
    text_add(text, parts.name[0] == '~' ? "()" : parts.parameters);
    for (size_t i = 0; i < parts.path_length; i++)
        text_printf(text, i ? "s `%s'" : "{for `%s'", parts.path[i]);
    text_add(text, parts.path_length ? "}" : "");
    return true;
}

static bool add_class(struct text *text, const char *symbol)
{
    SCOPED(arena_free) struct arena arena = {0};
    struct demangled parts;

    if (!demangle_symbol(symbol, &arena, &parts) || !parts.is_member || !*parts.scope)
        return false;
    text_add(text, parts.scope);
    return true;
}

static bool add_type(struct text *text, const char *mangled)
{
    SCOPED(arena_free) struct arena arena = {0};
    const char *name = demangle_class(mangled, &arena);

    if (name)
        text_add(text, name);
    return name != NULL;
}

static struct span table_owner(const char *symbol)
{
    SCOPED(arena_free) struct arena arena = {0};
    struct demangled table;

    if (table_kind_of(symbol) == TABLE_NONE || !demangle_symbol(symbol, &arena, &table))
        return (struct span){0};
    return span_between(symbol + strlen("??") + strlen(table.code), symbol + table.name_length);
}

void text_add_constructor_prefix(struct text *text, const char *table)
{
    struct span owner = table_owner(table);

    text_printf(text, "??0%.*s", (int)owner.length, owner.start);
}

const struct mangling microsoft_mangling = {
    .is_own = is_own,
    .kind_of = kind_of,
    .add_signature = add_signature,
    .add_name = add_name,
    .add_class = add_class,
    .add_type = add_type,
    .structor_variant = structor_variant_of,
    .table_owner = table_owner,
};
