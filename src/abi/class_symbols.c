#include "abi/class_symbols.h"

#include "base/hash.h"
#include "model/spelling.h"

void class_symbols_free(struct class_symbols *index)
{
    map_free(&index->by_class);
    arena_free(&index->arena);
}

static void add_under(struct class_symbols *index, const char *key, struct class_symbol entry)
{
    entry.next = map_get(&index->by_class, hash_string(key));
    map_put(&index->by_class, hash_string(key), arena_copy(&index->arena, &entry, sizeof entry));
}

// The tables of one class in one build, as a chain of siblings by the hash of what they share.
static void link_siblings(struct class_symbols *index, struct class_symbol entry,
                          struct map *chains)
{
    VECTOR_EACH (symbol, &entry.symbols->by_address) {
        struct span owner;

        if (!symbol->is_defined || !symbol_is_table(symbol->name, &owner) || !owner.length)
            continue;
        entry.symbol = symbol;
        entry.sibling = map_get(chains, hash_span(owner.start, owner.length));
        map_put(chains, hash_span(owner.start, owner.length),
                arena_copy(&index->arena, &entry, sizeof entry));
    }
}

// Returns false unless the entry is a table that stands for its class.
static bool take_table(const struct map *chains, struct class_symbol *entry)
{
    struct span owner;

    if (!symbol_is_table(entry->symbol->name, &owner))
        return false;

    const struct class_symbol *first =
        owner.length ? map_get(chains, hash_span(owner.start, owner.length)) : entry;
    entry->sibling = first ? first->sibling : NULL;
    return first && first->symbol == entry->symbol;
}

// Each symbol is filed under the demangler's own text and under the canonical name.
void class_symbols_add(struct class_symbols *index, struct symbols *symbols, uint32_t build,
                       bool only_vtables)
{
    const symbol_list *list = &symbols->by_address;
    SCOPED(text_free) struct text demangled = {0};
    SCOPED(text_free) struct text canonical = {0};
    SCOPED(map_free) struct map chains = {0};

    if (only_vtables && symbols->binary->format != &elf_format)
        link_siblings(index, (struct class_symbol){.symbols = symbols, .build = build}, &chains);
    for (size_t i = list->count; i-- > 0;) {
        const struct symbol *symbol = &list->items[i];
        struct class_symbol entry = {.symbols = symbols, .symbol = symbol, .build = build};

        text_truncate(&demangled, 0);
        text_truncate(&canonical, 0);
        if (!symbol->is_defined || (only_vtables && !take_table(&chains, &entry)) ||
            !text_add_class_of_symbol(&demangled, symbol->name))
            continue;
        text_add_canonical(&canonical, demangled.data);
        add_under(index, demangled.data, entry);
        if (!strings_equal(demangled.data, canonical.data))
            add_under(index, canonical.data, entry);
    }
}

// A linkage name, the class's or a method's, gives the demangler's exact text, even for a class
// whose name has a lambda in it. Without one, the canonical name must do.
const struct class_symbol *class_symbols_find(const struct class_symbols *index,
                                              const struct record *record)
{
    const struct map *map = &index->by_class;
    SCOPED(text_free) struct text exact = {0};
    const struct class_symbol *found = map_get(map, hash_string(record->name));

    if (record->linkage_name && text_add_demangled_type(&exact, record->linkage_name))
        return map_get(map, hash_string(exact.data));
    if (found && !strstr(record->name, "()::"))
        return found;
    ARRAY_EACH (method, record->virtual_methods, record->virtual_method_count)
        if (method->linkage_name && text_add_class_of_symbol(&exact, method->linkage_name))
            return map_get(map, hash_string(exact.data));
    return found;
}
