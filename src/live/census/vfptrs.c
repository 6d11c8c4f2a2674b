#include "live/census/vfptrs.h"

#include "abi/itanium/offset_words.h"
#include "abi/itanium/read_offsets.h"
#include "abi/symbol_names.h"
#include "inputs/vtable_choice.h"
#include "model/spelling.h"

// Without RTTI, two classes whose virtual functions do the same have equal vtables, and a linker's
// --icf=all keeps one for both.
static struct class *fold(struct classes *classes, struct class *known, struct class *other)
{
    struct class *folded = known;

    if (!known->alternatives.count) {
        AUTO(free) char *name = xasprintf("%s or another", known->name);

        folded = class_without_shape(classes, store_string(inputs_store(classes->inputs), name));
        VECTOR_PUSH(&folded->alternatives, known);
        known->folded_into = folded;
        folded->size = known->size;
    }
    VECTOR_PUSH(&folded->alternatives, other);
    other->folded_into = folded;
    folded->size = folded->size == other->size ? folded->size : UNKNOWN;
    return folded;
}

// Only the vfptr at offset 0 counts, so that an object with several is met once. It never holds
// the value that it has in a base's own objects.
static void add_vfptr(struct classes *classes, struct class *class, uint64_t value)
{
    struct class *known = map_get(&classes->by_vfptr, value);

    if (known && (known->name == class->name || known == class->folded_into))
        return;
    map_put(&classes->by_vfptr, value, known ? fold(classes, known, class) : class);
    classes->vfptr_filter[vfptr_slot(value)] = 1;
}

static uint64_t find_address_point(struct inputs *inputs, const struct shape *shape,
                                   const struct class_symbol *vtable)
{
    SCOPED(arena_free) struct arena arena = {0};
    struct hierarchy hierarchy;
    bool has_hierarchy =
        shape && succeeded(hierarchy_build(inputs_shapes(inputs), shape, &arena, &hierarchy));
    uint64_t point = has_hierarchy && !shape->virtual_base_count && !shape->has_opaque_base
                         ? UNKNOWN
                         : vtable_address_point(has_hierarchy ? &hierarchy : NULL, vtable);

    return point != UNKNOWN ? point : vtable->symbol->address + (uint64_t)FIXED_VTABLE_WORDS * WORD;
}

// The store's own string; the symbol itself if it names no class.
static const char *class_named_by(struct classes *classes, const char *symbol)
{
    SCOPED(text_free) struct text demangled = {0};
    SCOPED(text_free) struct text canonical = {0};

    text_add_canonical(&canonical,
                       text_add_class_of_symbol(&demangled, symbol) ? demangled.data : symbol);
    return store_string(inputs_store(classes->inputs), text_string(&canonical));
}

// The vtables of two namesakes have one name too. Each points to its own class's functions, and the
// debug info says which unit those are in.
static struct unit_ref unit_of_vtable(struct classes *classes, const struct class_symbol *vtable)
{
    const struct symbol *table = vtable->symbol;
    const char *name = class_named_by(classes, table->name);
    struct pointee slot;

    for (uint64_t at = 0; at < table->size && symbols_has_content(vtable->symbols, table) &&
                          symbols_read_pointer(vtable->symbols, table->address + at, &slot);
         at += WORD) {
        size_t count = 0;
        const struct symbol *function = symbols_at(vtable->symbols, slot.address, &count);

        // A function with several names may have been folded with the namesake's.
        bool is_own = count > 0;
        for (size_t i = 0; i < count; i++)
            is_own = is_own && symbol_kind_of(function[i].name) == SYMBOL_ORDINARY &&
                     class_named_by(classes, function[i].name) == name;
        if (is_own)
            return code_unit_at(classes->code, vtable->build, slot.address);
    }
    return (struct unit_ref){vtable->build, NULL};
}

// `unit` is set where it had to be asked for.
static bool vtable_belongs(struct classes *classes, const struct shape *shape,
                           const struct class_symbol *vtable, struct unit_ref *unit)
{
    bool is_certain = false;

    if (!symbol_may_belong(classes->inputs, shape, vtable->build, &is_certain))
        return false;
    if (is_certain)
        return true;
    *unit = unit_of_vtable(classes, vtable);

    const struct shape *own = shape_in_unit(classes->code, *unit, shape->record->name);
    return own && own->signature == shape->signature;
}

static void add_vtables_of(struct classes *classes, const struct definition *definition,
                           const uint64_t *biases, struct map *placed)
{
    struct inputs *inputs = classes->inputs;
    const struct shape *shape = shape_of(inputs_shapes(inputs), definition->record);

    if (!shape || !(shape->is_dynamic || shape->has_opaque_base) || shape->record->size == UNKNOWN)
        return;
    for (const struct class_symbol *vtable = find_vtable_symbols(inputs, shape->record); vtable;
         vtable = vtable->next) {
        struct unit_ref unit = unit_of_definition(definition);

        if (biases[vtable->build - 1] == UNKNOWN || map_has(placed, (uintptr_t)vtable->symbol) ||
            !vtable_belongs(classes, shape, vtable, &unit))
            continue;
        map_add(placed, (uintptr_t)vtable->symbol);

        struct class *class = class_of_shape(classes, shape, unit);
        class->is_polymorphic = true;
        add_vfptr(classes, class,
                  biases[vtable->build - 1] + find_address_point(inputs, shape, vtable));
    }
}

// A second symbol for a vtable that has its class, as with a suffix from the compiler, is no other
// class.
static bool is_alias(const struct symbols *symbols, const struct symbol *symbol,
                     const struct map *placed)
{
    size_t count = 0;
    const struct symbol *first = symbols_at(symbols, symbol->address, &count);

    ARRAY_EACH (other, first, count)
        if (map_has(placed, (uintptr_t)other) &&
            (starts_with(symbol->name, other->name) || starts_with(other->name, symbol->name)))
            return true;
    return false;
}

static void add_other_vtables(struct classes *classes, struct build *build, uint64_t bias,
                              struct map *placed)
{
    struct symbols *symbols = build_symbols(build);

    VECTOR_EACH (symbol, &symbols->by_address) {
        if (!symbol->is_defined || symbol_kind_of(symbol->name) != SYMBOL_VTABLE ||
            is_alias(symbols, symbol, placed))
            continue;
        map_add(placed, (uintptr_t)symbol);
        add_vfptr(classes, class_without_shape(classes, class_named_by(classes, symbol->name)),
                  bias + find_address_point(classes->inputs, NULL,
                                            &(struct class_symbol){.symbols = symbols,
                                                                   .symbol = symbol,
                                                                   .build = build->id}));
    }
}

void find_vfptrs(struct classes *classes, const uint64_t *biases)
{
    SCOPED(map_free) struct map placed = {0};

    VECTOR_EACH (definition, &inputs_catalog(classes->inputs)->definitions)
        add_vtables_of(classes, *definition, biases, &placed);
    VECTOR_EACH (build, inputs_builds(classes->inputs))
        if (biases[(*build)->id - 1] != UNKNOWN)
            add_other_vtables(classes, *build, biases[(*build)->id - 1], &placed);
}
