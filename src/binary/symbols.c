#include "binary/symbols.h"

#include "base/cursor.h"
#include "base/hash.h"
#include "base/text.h"

struct sorted_relocations {
    const struct relocation *items;
    size_t count;
    bool is_readable;
};

typedef VECTOR(struct relocation) relocation_list;

static int compare_symbols(const void *a, const void *b)
{
    const struct symbol *first = a;
    const struct symbol *second = b;
    int by_address = COMPARE(first->address, second->address);

    return by_address ? by_address : strcmp(first->name, second->name);
}

static void read_symbols(struct image *image, symbol_list *list)
{
    if (image && image->format->read_symbols)
        image->format->read_symbols(image, list);
}

struct symbols *symbols_new(struct image *binary, struct image *debug)
{
    struct symbols *symbols = xcalloc(1, sizeof *symbols);
    symbol_list *list = &symbols->by_address;
    size_t kept = 0;

    symbols->binary = binary;
    pthread_mutex_init(&symbols->lock, NULL);
    read_symbols(binary, list);
    read_symbols(debug == binary ? NULL : debug, list);
    VECTOR_SORT(list, compare_symbols);

    // An undefined symbol with an address is a function's entry in the PLT.
    VECTOR_EACH (symbol, list)
        if ((symbol->is_defined || symbol->address) &&
            (kept == 0 || compare_symbols(symbol, &list->items[kept - 1]) != 0))
            list->items[kept++] = *symbol;
    list->count = kept;

    map_reserve(&symbols->by_name, kept);
    for (size_t i = kept; i-- > 0;)
        if (list->items[i].is_defined)
            map_put(&symbols->by_name, hash_string(list->items[i].name), &list->items[i]);
    return symbols;
}

void symbols_free(struct symbols *symbols)
{
    VECTOR_FREE(&symbols->by_address);
    VECTOR_FREE(&symbols->sorted_names);
    map_free(&symbols->by_name);
    map_free(&symbols->by_section);
    arena_free(&symbols->arena);
    pthread_mutex_destroy(&symbols->lock);
    free(symbols);
}

const struct symbol *symbols_find(const struct symbols *symbols, const char *name)
{
    return map_get(&symbols->by_name, hash_string(name));
}

static int compare_names(const void *a, const void *b)
{
    int by_name = strcmp(((const struct symbol *)a)->name, ((const struct symbol *)b)->name);

    return by_name ? by_name : compare_symbols(a, b);
}

void symbols_list_with_prefix(struct symbols *symbols, const char *prefix, symbol_list *found)
{
    symbol_list *sorted = &symbols->sorted_names;
    size_t low = 0;

    pthread_mutex_lock(&symbols->lock);
    if (sorted->count == 0) {
        VECTOR_EACH (symbol, &symbols->by_address)
            VECTOR_PUSH(sorted, *symbol);
        VECTOR_SORT(sorted, compare_names);
    }
    pthread_mutex_unlock(&symbols->lock);
    for (size_t high = sorted->count; low < high;) {
        size_t middle = low + (high - low) / 2;

        if (strcmp(sorted->items[middle].name, prefix) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < sorted->count && starts_with(sorted->items[low].name, prefix); low++)
        VECTOR_PUSH(found, sorted->items[low]);
}

size_t symbols_count_before(const struct symbols *symbols, uint64_t address)
{
    const symbol_list *list = &symbols->by_address;
    size_t low = 0;

    for (size_t high = list->count; low < high;) {
        size_t middle = low + (high - low) / 2;

        if (list->items[middle].address < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct symbol *symbols_at(const struct symbols *symbols, uint64_t address, size_t *count)
{
    const symbol_list *list = &symbols->by_address;
    size_t low = symbols_count_before(symbols, address);

    for (*count = 0; low + *count < list->count && list->items[low + *count].address == address;)
        ++*count;
    return *count ? &list->items[low] : NULL;
}

static bool section_stores(const struct section *section, uint64_t address, unsigned size)
{
    return section->is_in_memory && section->compression == COMPRESSION_NONE &&
           address >= section->address &&
           bytes_hold(section->bytes, address - section->address, size);
}

// 0 where no section stores these bytes.
static uint32_t find_section(const struct image *image, uint64_t address, unsigned size)
{
    uint64_t likely = address / unlinked_section_address(1);

    if (likely < image->sections.count &&
        section_stores(&image->sections.items[likely], address, size))
        return (uint32_t)likely;
    for (uint32_t i = 1; i < image->sections.count; i++)
        if (section_stores(&image->sections.items[i], address, size))
            return i;
    return 0;
}

struct bytes symbols_code_of(const struct symbols *symbols, const struct symbol *function)
{
    uint32_t index = find_section(symbols->binary, function->address, 1);
    size_t next = symbols_count_before(symbols, function->address + 1);
    if (index == 0)
        return (struct bytes){0};

    const struct section *section = &symbols->binary->sections.items[index];
    uint64_t start = function->address - section->address;
    uint64_t size = section->bytes.size - start;
    if (next < symbols->by_address.count)
        size = MIN(size, symbols->by_address.items[next].address - function->address);
    return bytes_slice(section->bytes, start, size);
}

static struct error *collect_relocation(void *list, const struct relocation *relocation)
{
    if (relocation->type.kind != RELOCATION_NONE)
        VECTOR_PUSH((relocation_list *)list, *relocation);
    return NULL;
}

static int compare_relocations(const void *a, const void *b)
{
    return COMPARE(((const struct relocation *)a)->offset, ((const struct relocation *)b)->offset);
}

static const struct sorted_relocations *relocations_of(struct symbols *symbols, uint32_t section)
{
    const struct image *image = symbols->binary;
    struct sorted_relocations *sorted = map_get(&symbols->by_section, section);
    AUTO(free) relocation_list list = {0};

    if (sorted)
        return sorted;
    sorted = ARENA_NEW(&symbols->arena, struct sorted_relocations);
    sorted->is_readable =
        image->format->visit_relocations &&
        succeeded(image->format->visit_relocations(image, section, collect_relocation, &list));
    VECTOR_SORT(&list, compare_relocations);
    sorted->items = ARENA_COPY_VECTOR(&symbols->arena, &list);
    sorted->count = list.count;
    map_put(&symbols->by_section, section, sorted);
    return sorted;
}

struct word {
    uint64_t stored;
    const struct relocation *relocation;
    bool relocations_are_known;
};

static bool read_word(struct symbols *symbols, uint64_t address, unsigned size, struct word *word)
{
    const struct image *image = symbols->binary;
    uint32_t index = find_section(image, address, size);
    if (index == 0)
        return false;

    const struct section *section = &image->sections.items[index];
    pthread_mutex_lock(&symbols->lock);
    const struct sorted_relocations *sorted = relocations_of(symbols, index);
    pthread_mutex_unlock(&symbols->lock);
    struct relocation key = {.offset = address - section->address};
    *word = (struct word){
        .stored = load_unsigned(section->bytes.data + key.offset, size, image->target.big_endian),
        .relocations_are_known = sorted->is_readable,
    };
    if (sorted->count)
        word->relocation =
            bsearch(&key, sorted->items, sorted->count, sizeof key, compare_relocations);
    return true;
}

bool symbols_has_content(struct symbols *symbols, const struct symbol *symbol)
{
    struct word word;

    return symbol->is_defined && read_word(symbols, symbol->address, 1, &word) &&
           !(word.relocation && word.relocation->type.kind == RELOCATION_COPY);
}

bool symbols_read_integer(struct symbols *symbols, uint64_t address, unsigned size, int64_t *value)
{
    struct word word;

    if (!read_word(symbols, address, size, &word) || word.relocation)
        return false;
    *value = sign_extend(word.stored, size);
    return true;
}

bool symbols_read_pointer(struct symbols *symbols, uint64_t address, struct pointee *pointee)
{
    const struct image *image = symbols->binary;
    struct word word;

    if (!read_word(symbols, address, image->target.pointer_size, &word) ||
        !word.relocations_are_known)
        return false;

    // With RELR, and in a program that is not position-independent, the address is in place.
    const struct relocation *relocation = word.relocation;
    *pointee = (struct pointee){.address = word.stored};
    if (!relocation)
        return true;
    if (relocation->type.kind != RELOCATION_ABSOLUTE &&
        relocation->type.kind != RELOCATION_RELATIVE)
        return false;

    uint64_t base =
        image->is_relocatable ? unlinked_section_address(relocation->target_section) : 0;
    pointee->address = base + relocation->target_offset + (uint64_t)relocation->addend +
                       (relocation->addend_is_in_place ? word.stored : 0);
    if (relocation->target_name)
        *pointee = (struct pointee){.undefined_name = relocation->target_name};
    return true;
}

bool pointee_is_named(const struct symbols *symbols, struct pointee pointee, const char *name)
{
    size_t count = 0;
    const struct symbol *first = symbols_at(symbols, pointee.address, &count);

    if (pointee.undefined_name)
        return strings_equal(pointee.undefined_name, name);
    ARRAY_EACH (symbol, first, count)
        if (strings_equal(symbol->name, name))
            return true;
    return false;
}
