#include "inputs/vtable_choice.h"

#include "base/text.h"
#include "binary/pdb/pdb.h"
#include "inputs/state.h"

void index_vtable_symbols(struct inputs *inputs)
{
    if (inputs->knows_vtable_symbols)
        return;
    for (size_t i = inputs->builds.count; i-- > 0;) {
        struct build *build = inputs->builds.items[i];

        class_symbols_add(&inputs->vtable_symbols, build_symbols(build), build->id, true);
    }
    inputs->knows_vtable_symbols = true;
}

const struct class_symbol *find_vtable_symbols(struct inputs *inputs, const struct record *record)
{
    index_vtable_symbols(inputs);
    return class_symbols_find(&inputs->vtable_symbols, record);
}

// A file that holds the class's vtable but none of its DWARF is trusted only if no input has
// another layout of that name.
bool symbol_may_belong(struct inputs *inputs, const struct shape *shape, uint32_t build,
                       bool *is_certain)
{
    const struct record *record = shape->record;
    bool is_here = false;
    bool rival_is_here = false;
    bool has_rival = false;

    for (const struct definition *each = catalog_find_name(&inputs->catalog, record->name); each;
         each = each->next_namesake) {
        const struct shape *other = shape_of(&inputs->shapes, each->record);
        bool is_rival = !other || other->signature != shape->signature;
        bool is_met = definition_was_met_in(each, build);

        is_here |= is_met && !is_rival;
        rival_is_here |= is_met && is_rival;
        has_rival |= is_rival;
    }
    // Without its number, one lambda's name is every other's.
    *is_certain =
        !rival_is_here && (record->virtual_method_count || !strstr(record->name, "<lambda>"));
    return is_here || (!has_rival && !has_internal_linkage(record->name) &&
                       target_hash(&inputs_build(inputs, build)->binary->target) ==
                           target_hash(&record->toolchain->target));
}

// A PDB alone has no bytes, but it has checksums of them.
static bool has_only_checksum(const struct class_symbol *symbol)
{
    return symbol->symbols->binary->format == &pdb_format;
}

struct vtable_choice next_vtable(struct inputs *inputs, const struct shape *shape,
                                 const struct class_symbol *previous)
{
    struct vtable_choice choice = {0};

    choice.symbol = previous ? previous->next : find_vtable_symbols(inputs, shape->record);
    while (choice.symbol &&
           !((has_only_checksum(choice.symbol) ||
              symbols_has_content(choice.symbol->symbols, choice.symbol->symbol)) &&
             symbol_may_belong(inputs, shape, choice.symbol->build, &choice.is_certain)))
        choice.symbol = choice.symbol->next;
    choice.is_certain &= choice.symbol != NULL;
    return choice;
}

// Two local vtables of one name in one file belong to two classes, whatever the DWARF shows.
struct vtable_choice choose_vtable(struct inputs *inputs, const struct shape *shape)
{
    struct vtable_choice choice = next_vtable(inputs, shape, NULL);

    for (struct vtable_choice other = choice; other.symbol && has_only_checksum(choice.symbol);
         other = next_vtable(inputs, shape, other.symbol))
        choice = has_only_checksum(other.symbol) ? choice : other;
    if (choice.symbol && choice.symbol->next && choice.symbol->next->build == choice.symbol->build)
        choice.is_certain = false;
    return choice;
}
