// Variant parts (DWARF 5, section 5.7.10): Rust's enums, and the variant records of Ada and Zig.
//
//   variant_part
//     member                  the tag, or discriminant
//     variant discr_value 0   each has the members that are there when the tag has its value
//     variant                 with no value: for all the values that no other has
#include "frontend/dwarf/record_draft.h"

#include "model/name.h"

// Appends a number of up to 128 bits, which lies in `words` with the lowest first.
static void text_add_wide(struct text *text, uint32_t words[4])
{
    uint64_t remainder = 0;

    for (int i = 3; i >= 0; i--) {
        remainder = remainder << 32 | words[i];
        words[i] = (uint32_t)(remainder / 10);
        remainder %= 10;
    }
    if (words[0] | words[1] | words[2] | words[3])
        text_add_wide(text, words);
    text_add_char(text, (char)('0' + remainder));
}

// DW_AT_discr_value is only bits: 0xff is -1 under a tag of type i8, and 255 under a u8. LLVM
// writes them in the shortest form that holds the value, and as a block for a 128-bit tag.
static const char *discriminant_of_variant(struct decoder *decoder,
                                           const struct record_draft *draft)
{
    const struct die *die = &draft->die;
    const struct type *tag =
        draft->record.discriminant ? type_bare(draft->discriminant.type) : NULL;
    bool is_signed = tag && tag->kind == TYPE_SCALAR && tag->scalar == SCALAR_SIGNED;
    uint8_t bytes[16] = {0}; // the lowest first
    size_t size = MIN(die->discriminant.size, sizeof bytes);
    SCOPED(text_free) struct text text = {0};
    uint32_t words[4];

    if (die_has_constant(die, NUMBER_DISCRIMINANT)) {
        size = MIN(die->discriminant_size, tag ? tag->stated_size : UNKNOWN);
        store_unsigned(bytes, (unsigned)size, false, die->numbers[NUMBER_DISCRIMINANT]);
    }
    for (size_t i = 0; i < MIN(size, die->discriminant.size); i++)
        bytes[i] =
            die->discriminant.data[is_big_endian(draft) ? die->discriminant.size - 1 - i : i];
    if (size == 0)
        return NULL;

    bool is_negative = is_signed && bytes[size - 1] >= 0x80;
    uint64_t carry = is_negative;
    memset(bytes + size, is_negative ? 0xff : 0, sizeof bytes - size);
    for (size_t i = 0; i < ARRAY_LENGTH(words); i++, carry >>= 32) {
        carry += load_unsigned(bytes + 4 * i, 4, false) ^ (is_negative ? UINT32_MAX : 0);
        words[i] = (uint32_t)carry;
    }
    text_add(&text, is_negative ? "-" : "");
    text_add_wide(&text, words);
    return store_string(decoder->store, text_string(&text));
}

// A variant holds one member, whose type has the variant's fields. For an async state machine the
// member is only numbered, and the type has the name.
static bool add_variant(struct decoder *decoder, struct node node, struct record_draft *draft)
{
    if (!node_read(decoder, node, &draft->die))
        return false;

    struct variant variant = {.value = discriminant_of_variant(decoder, draft)};
    OUTLINE_EACH_CHILD (child, node.outline, node.index) {
        struct member member;

        if (outline_entry(node.outline, child)->tag == DW_TAG_variant_part &&
            !add_variant_part(decoder, node_at(node, child), draft))
            return false;
        if (!entry_is_data_member(outline_entry(node.outline, child)))
            continue;
        if (!decode_member(decoder, node_at(node, child), draft, &member))
            return false;
        variant.type = type_bare(member.type);
        variant.offset = member.bit_offset / 8;
        if (!variant.type->record || !variant.type->record->is_variant ||
            member.bit_offset == UNKNOWN) {
            VECTOR_PUSH(&draft->members, member); // Ada's and Pascal's overlap as a union's do
            continue;
        }
        variant.name =
            store_string(decoder->store, name_last_part(span_of(variant.type->name), NULL).start);
        VECTOR_PUSH(&draft->variants, variant);
    }
    return true;
}

static bool add_variants(struct decoder *decoder, struct node node, struct record_draft *draft)
{
    OUTLINE_EACH_CHILD (child, node.outline, node.index) {
        const struct entry *entry = outline_entry(node.outline, child);

        if (entry->tag == DW_TAG_variant && !add_variant(decoder, node_at(node, child), draft))
            return false;
        if (!entry_is_data_member(entry))
            continue;
        if (!decode_member(decoder, node_at(node, child), draft, &draft->discriminant))
            return false;
        draft->record.discriminant = &draft->discriminant;
    }
    return true;
}

// Ada's variants can have variant parts of their own.
bool add_variant_part(struct decoder *decoder, struct node node, struct record_draft *draft)
{
    bool is_added = decoder->depth++ < MAX_TYPE_DEPTH && add_variants(decoder, node, draft);

    decoder->depth--;
    return is_added;
}
