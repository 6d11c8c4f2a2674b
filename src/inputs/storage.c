#include "inputs/storage.h"

#include "abi/symbol_names.h"
#include "base/hash.h"
#include "model/name.h"
#include "model/spelling.h"

// A section's range of addresses, as the debug info counts them.
struct section_range {
    uint64_t start, size;
    uint32_t index;
};

struct storage {
    const struct image *image;
    const struct symbols *symbols;
    VECTOR(struct section_range) ranges;    // in order
    VECTOR(const struct symbol *) unplaced; // those with no address that debug info could give
    struct map taken_names;     // the symbols that have their variable, and the variables with none
    struct map taken_addresses; // which tell an alias
    bool is_unlinked;           // the addresses are image_place_sections'
    bool lists_all_symbols;     // it has not been stripped of the local ones
};

enum name_fit {
    FIT_NONE,
    FIT_IDENTIFIER, // its scope is unknown or differs
    FIT_WHOLE,
};

static int compare_ranges(const void *a, const void *b)
{
    const struct section_range *first = a;
    const struct section_range *second = b;

    return first->start != second->start ? COMPARE(first->start, second->start)
                                         : COMPARE(first->size, second->size);
}

static bool is_common(const struct symbol *symbol)
{
    return symbol->is_data && symbol->is_defined && symbol->section == 0;
}

struct storage *storage_new(struct build *build)
{
    struct storage *storage = xmalloc(sizeof *storage);
    const struct image *image = build->binary;
    AUTO(free) uint64_t *placed = image_place_sections(image);

    *storage = (struct storage){
        .image = image,
        .symbols = build_symbols(build),
        .is_unlinked = image->is_relocatable && image->format->visit_relocations,
    };
    for (uint32_t i = 1; i < image->sections.count; i++) {
        const struct section *section = &image->sections.items[i];

        if (section->is_in_memory)
            VECTOR_PUSH(&storage->ranges,
                        (struct section_range){storage->is_unlinked ? placed[i] : section->address,
                                               section->size, i});
    }
    VECTOR_SORT(&storage->ranges, compare_ranges);
    VECTOR_EACH (symbol, &storage->symbols->by_address) {
        storage->lists_all_symbols |= symbol->is_local;
        if (symbol->is_thread_local || is_common(symbol))
            VECTOR_PUSH(&storage->unplaced, symbol);
    }
    return storage;
}

void storage_free(struct storage *storage)
{
    VECTOR_FREE(&storage->ranges);
    VECTOR_FREE(&storage->unplaced);
    map_free(&storage->taken_names);
    map_free(&storage->taken_addresses);
    free(storage);
}

// A variable of no size can lie at a section's very end.
static const struct section_range *find_range(const struct storage *storage, uint64_t address)
{
    size_t low = 0;

    for (size_t high = storage->ranges.count; low < high;) {
        size_t middle = low + (high - low) / 2;

        if (storage->ranges.items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }

    const struct section_range *range = low ? &storage->ranges.items[low - 1] : NULL;
    return range && address - range->start <= range->size ? range : NULL;
}

// Compilers join a function's name, a number or a word such as lto_priv to a name with dots.
static enum name_fit name_fit(const struct symbol *symbol, const struct named_variable *variable)
{
    struct span identifier = part_stem(name_last_part(span_of(variable->name), NULL));
    SCOPED(text_free) struct text demangled = {0};
    SCOPED(text_free) struct text canonical = {0};

    if (strings_equal(symbol->name, variable->symbol ? variable->symbol : variable->name))
        return variable->function ? FIT_IDENTIFIER : FIT_WHOLE;
    for (const char *at = symbol->name; *at; at += *at == '.') {
        struct span word = {at, strcspn(at, ".")};

        if (spans_equal(word, identifier))
            return FIT_IDENTIFIER;
        at = span_end(word);
    }

    AUTO(free) char *mangled = xstrndup(symbol->name, strcspn(symbol->name, "."));
    if (!text_add_demangled(&demangled, mangled))
        return FIT_NONE;
    text_add_canonical(&canonical, demangled.data);
    if (strings_equal(canonical.data, variable->name))
        return FIT_WHOLE;

    // A name can end in an ABI tag, such as [abi:cxx11].
    struct span last = name_last_part(span_of(demangled.data), NULL);
    return spans_equal(name_keyword(last.start), identifier) ? FIT_IDENTIFIER : FIT_NONE;
}

static uint64_t address_key(const struct symbol *symbol)
{
    return is_common(symbol) ? hash_pointer(symbol)
                             : hash_mix(symbol->address, symbol->is_thread_local);
}

// A thread's variable or a common one, by its name. Among namesakes, one that has the right size
// and is still free comes first.
static const struct symbol *find_unplaced(const struct storage *storage,
                                          const struct named_variable *variable, uint64_t size)
{
    const struct symbol *best =
        symbols_find(storage->symbols, variable->symbol ? variable->symbol : variable->name);
    unsigned best_rank = 0;

    if (best && is_common(best) && !variable->function)
        return best;
    best = NULL;
    VECTOR_EACH (each, &storage->unplaced) {
        bool is_same_kind = (*each)->is_thread_local == variable->is_thread_local;
        enum name_fit fit = is_same_kind ? name_fit(*each, variable) : FIT_NONE;
        unsigned rank = fit * 4U + ((*each)->size == size) * 2U +
                        !map_has(&storage->taken_names, hash_pointer(*each));

        if (fit && rank > best_rank) {
            best = *each;
            best_rank = rank;
        }
    }
    return best;
}

static const struct symbol *find_placed(const struct storage *storage,
                                        const struct named_variable *variable, uint64_t address)
{
    size_t count = 0;
    const struct symbol *first = symbols_at(storage->symbols, address, &count);
    const struct symbol *best = NULL;
    enum name_fit best_fit = FIT_NONE;

    ARRAY_EACH (symbol, first, count) {
        enum name_fit fit =
            symbol->is_defined && !symbol->is_thread_local ? name_fit(symbol, variable) : FIT_NONE;

        if (fit > best_fit) {
            best = symbol;
            best_fit = fit;
        }
    }
    return best;
}

static const char *section_of(const struct storage *storage, const struct symbol *symbol)
{
    if (is_common(symbol))
        return storage->image->is_relocatable ? "COMMON" : NULL;
    return symbol->section && symbol->section < storage->image->sections.count
               ? storage->image->sections.items[symbol->section].name
               : NULL;
}

// A linker gives what it drops the address 0, or all ones. But 0 is also where a microcontroller
// has its vector table, and then there is a symbol.
static bool was_dropped(const struct storage *storage, const struct named_variable *variable,
                        const struct section_range *range)
{
    if (storage->image->is_relocatable)
        return false;
    if (variable->is_thread_local)
        return storage->lists_all_symbols && storage->image->format == &elf_format;
    return variable->address == 0 || variable->address == UINT32_MAX ||
           (storage->ranges.count && !range);
}

// BTF states the section itself. Some compilers list there what the file only declares.
static bool place_as_stated(struct storage *storage, const struct named_variable *variable,
                            struct storage_place *place)
{
    const symbol_list *all = &storage->symbols->by_address;

    place->symbol = symbols_find(storage->symbols, variable->name);
    for (size_t i = 0; !place->symbol && storage->image->is_relocatable && i < all->count; i++)
        if (all->items[i].is_data && name_fit(&all->items[i], variable) &&
            !map_has(&storage->taken_names, hash_pointer(&all->items[i])))
            place->symbol = &all->items[i];
    if (place->symbol) {
        map_add(&storage->taken_names, hash_pointer(place->symbol));
        map_add(&storage->taken_addresses, address_key(place->symbol));
    }
    return place->symbol || !storage->image->is_relocatable || !storage->lists_all_symbols;
}

bool storage_place(struct storage *storage, const struct named_variable *variable,
                   uint64_t type_size, struct storage_place *place)
{
    *place = (struct storage_place){.section = variable->section, .size = variable->size};
    if (variable->section)
        return place_as_stated(storage, variable, place);

    const struct section_range *range =
        variable->address == UNKNOWN ? NULL : find_range(storage, variable->address);
    const struct section *section = range ? &storage->image->sections.items[range->index] : NULL;
    uint64_t address = range ? section->address + (variable->address - range->start) : 0;
    const struct symbol *symbol = range ? find_placed(storage, variable, address)
                                  : variable->is_thread_local || storage->is_unlinked
                                      ? find_unplaced(storage, variable, type_size)
                                      : NULL;
    uint64_t identity = symbol ? hash_pointer(symbol)
                               : hash_mix(hash_mix_string(variable->address, variable->name),
                                          hash_mix_string(variable->line, variable->path));

    if ((!symbol && was_dropped(storage, variable, range)) ||
        !map_add(&storage->taken_names, identity))
        return false;
    place->symbol = symbol;
    place->section = symbol ? section_of(storage, symbol) : NULL;
    if (!place->section && section)
        place->section = section->name;
    if (symbol && symbol->size)
        place->size = symbol->size;
    if ((symbol || range) && (type_size || place->size != UNKNOWN))
        place->is_alias = !map_add(&storage->taken_addresses,
                                   symbol ? address_key(symbol) : hash_mix(address, false));
    return true;
}

void storage_list_rest(struct storage *storage, storage_place_list *rest)
{
    VECTOR_EACH (symbol, &storage->symbols->by_address)
        if (symbol->is_data && symbol->is_defined && symbol->size &&
            !map_has(&storage->taken_names, hash_pointer(symbol)))
            VECTOR_PUSH(rest, (struct storage_place){
                                  symbol, section_of(storage, symbol), symbol->size,
                                  !map_add(&storage->taken_addresses, address_key(symbol))});
}
