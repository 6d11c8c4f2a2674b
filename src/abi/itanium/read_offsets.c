#include "abi/itanium/read_offsets.h"

#include "abi/itanium/offset_words.h"
#include "base/text.h"

// A VTT starts with the class's own address point; failing that, it follows the first RTTI word.
static uint64_t search_address_point(const struct class_symbol *vtable, unsigned word_size)
{
    const struct symbol *symbol = vtable->symbol;
    AUTO(free) char *name = xstrdup(symbol->name);
    struct pointee pointee;

    name[strlen("_ZT")] = 'T';
    const struct symbol *vtt = symbols_find(vtable->symbols, name);
    if (vtt && symbols_read_pointer(vtable->symbols, vtt->address, &pointee)) {
        if (strings_equal(pointee.undefined_name, symbol->name) ||
            pointee.address - symbol->address > symbol->size)
            return UNKNOWN;
        return pointee.address;
    }
    name[strlen("_ZT")] = 'I';
    for (uint64_t at = symbol->address; at < symbol->address + symbol->size; at += word_size) {
        if (!symbols_read_pointer(vtable->symbols, at, &pointee))
            break;
        if (pointee_is_named(vtable->symbols, pointee, name))
            return at + word_size;
    }
    return UNKNOWN;
}

// Every class at offset 0 shares the primary table, so the words that it names are in there.
static void take_stated_positions(const struct hierarchy *hierarchy)
{
    for (const struct subobject *class = hierarchy->complete; class;
         class = subobject_primary(hierarchy, class))
        for (uint32_t i = 0; i < class->base_count; i++)
            if (class->bases[i]->is_virtual)
                class->bases[i]->vtable_offset = class->shape->record->bases[i].vtable_offset;
}

static uint64_t find_address_point(struct hierarchy *hierarchy, const struct class_symbol *vtable,
                                   unsigned *word_size)
{
    const struct shape *shape = hierarchy->complete->shape;
    AUTO(free) offset_word_list words = {0};

    if (shape->has_opaque_base) {
        *word_size = shape->record->toolchain->target.pointer_size;
        take_stated_positions(hierarchy);
        return search_address_point(vtable, *word_size);
    }
    *word_size = locate_vbase_offsets(hierarchy);
    list_offset_words(hierarchy, hierarchy->complete, &words);
    return *word_size ? vtable->symbol->address + (words.count + FIXED_VTABLE_WORDS) * *word_size
                      : UNKNOWN;
}

uint64_t vtable_address_point(struct hierarchy *hierarchy, const struct class_symbol *vtable)
{
    unsigned word_size = vtable->symbols->binary->target.pointer_size;

    return hierarchy ? find_address_point(hierarchy, vtable, &word_size)
                     : search_address_point(vtable, word_size);
}

static bool fits(const struct subobject *base, int64_t offset, uint64_t size)
{
    return offset >= 0 && (uint64_t)offset + (base->shape ? base->shape->data_end : 0) <= size;
}

bool read_virtual_base_offsets(struct hierarchy *hierarchy, const struct class_symbol *vtable)
{
    AUTO(free) int64_t *offsets = xcalloc(hierarchy->virtual_base_count, sizeof *offsets);
    unsigned word_size;
    uint64_t point = find_address_point(hierarchy, vtable, &word_size);
    int64_t offset_to_top;

    if (point == UNKNOWN || !symbols_has_content(vtable->symbols, vtable->symbol) ||
        !symbols_read_integer(vtable->symbols, point - (uint64_t)FIXED_VTABLE_WORDS * word_size,
                              word_size, &offset_to_top) ||
        offset_to_top != 0)
        return false;
    for (size_t i = 0; i < hierarchy->virtual_base_count; i++) {
        const struct subobject *base = hierarchy->virtual_bases[i];
        uint64_t address = point + (uint64_t)base->vtable_offset;

        if (base->vtable_offset &&
            (address < vtable->symbol->address ||
             !symbols_read_integer(vtable->symbols, address, word_size, &offsets[i]) ||
             !fits(base, offsets[i], hierarchy->complete->shape->record->size)))
            return false;
    }
    for (size_t i = 0; i < hierarchy->virtual_base_count; i++) {
        struct subobject *base = hierarchy->virtual_bases[i];

        if (base->vtable_offset) {
            base->offset = (uint64_t)offsets[i];
            base->basis = BASIS_VTABLE;
        }
    }
    hierarchy_spread_offsets(hierarchy);
    return true;
}
