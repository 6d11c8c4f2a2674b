// Where a compiler's DWARF for a record means something other than it seems to.
#include "frontend/dwarf/record_draft.h"

enum {
    MAX_CHAIN_LENGTH = 16,
};

static bool is_trait_object(const struct type *type)
{
    return type->record && (starts_with(type->name, "dyn ") || starts_with(type->name, "(dyn ") ||
                            type->record->size == UNKNOWN);
}

static const struct type *slice_of(struct decoder *decoder, struct node node,
                                   const struct type *element)
{
    struct type array = node_draft(decoder, node, TYPE_ARRAY);

    array.target = element;
    array.count = UNKNOWN;
    return store_type(decoder->store, &array);
}

static const struct type *without_size(struct decoder *decoder, struct node node,
                                       const struct type *type)
{
    struct type unsized = node_draft(decoder, node, TYPE_OTHER);

    unsized.name = type->name;
    unsized.has_variable_length = true;
    return store_type(decoder->store, &unsized);
}

// A slice becomes what C calls a flexible array; scan/unsized.h tells how it is found. One that
// starts at the very end of its struct needs no such proof.
//
// A `dyn Trait` is described as empty, with alignment 1. Its true offset, and the struct's size and
// alignment, hang on the type behind it, which is known only at run time.
void correct_rust_tail(struct decoder *decoder, struct node node, struct record_draft *draft)
{
    struct member *tail = VECTOR_LAST(&draft->members);
    const struct type *type = tail->type;
    uint64_t size = type->record ? type->record->size : type->stated_size;
    unsigned flags = 0;

    OUTLINE_EACH_CHILD (child, node.outline, node.index)
        flags |= outline_entry(node.outline, child)->flags;
    if (is_trait_object(type)) {
        tail->type = without_size(decoder, node, type);
        tail->bit_offset = tail->bit_offset ? UNKNOWN : 0;
        draft->record.size = UNKNOWN;
        draft->record.stated_align = 0;
    } else if ((flags & ENTRY_IS_SLICE) ||
               (size != 0 && size != UNKNOWN && tail->bit_offset == 8 * draft->record.size)) {
        tail->type = slice_of(decoder, node, type);
    } else if (flags & ENTRY_MAY_BE_SLICE) {
        tail->type = without_size(decoder, node, type);
    }
}

// Since Objective-C 2 the runtime places instance variables when it loads a class, so that a
// superclass can grow. clang then writes 0 for every offset. The first variable of a root class
// does lie there. The size holds only if the compiler saw every variable, of the superclasses too,
// and an @implementation can add some.
void correct_objc_class(struct decoder *decoder, bool is_complete, struct record_draft *draft)
{
    struct record *record = &draft->record;
    struct toolchain toolchain = *record->toolchain;
    const struct record *superclass = draft->bases.count ? draft->bases.items->type->record : NULL;
    size_t first = draft->bases.count == 0;
    bool has_offsets = first == 1 && draft->members.count <= 1;

    toolchain.language = LANGUAGE_OTHER;
    toolchain.other_language = "Objective-C";
    record->toolchain = store_toolchain(decoder->store, &toolchain);
    VECTOR_EACH (member, &draft->members)
        has_offsets |= member->bit_offset >= 8;
    if (has_offsets)
        return;
    for (size_t i = first; i < draft->members.count; i++)
        draft->members.items[i].bit_offset = UNKNOWN;
    if (!is_complete || (draft->bases.count && (!superclass || superclass->size == UNKNOWN)))
        record->size = UNKNOWN;
}

// A packed struct of Zig's states no size, and its fields no width. They have those of their types:
// a u9 takes 9 bits, and a packed struct those of the integer behind it.
uint64_t bit_width_of_type(struct decoder *decoder, struct node node)
{
    uint64_t offset;
    struct die die;

    for (int steps = 0; steps < MAX_CHAIN_LENGTH; steps++) {
        node = node_type(decoder, node, &offset);
        if (!node.outline || !node.index || !node_read(decoder, node, &die))
            break;
        if (die_has(&die, NUMBER_BIT_SIZE))
            return die_number(&die, NUMBER_BIT_SIZE, UNKNOWN);
        if (die_size(&die) != UNKNOWN)
            return 8 * die_size(&die);
        if (die.tag == DW_TAG_pointer_type)
            return 8 * (uint64_t)node.outline->toolchain.target.pointer_size;
        if (die.tag == DW_TAG_array_type)
            break;
    }
    return UNKNOWN;
}
