#include "frontend/dwarf/scan/unsized.h"

#include "base/text.h"

enum {
    MAX_NESTING = 32,
};

// A pointer to a slice of structs has the same members, and differs only in its name: `&[Name]`.
static bool names_pointer_to_struct(const char *name)
{
    static const char *const starts[] = {"&mut ", "&", "*const ", "*mut ", "alloc::boxed::Box<"};

    for (size_t i = 0; name && i < ARRAY_LENGTH(starts); i++)
        if (starts_with(name, starts[i]))
            return name[strlen(starts[i])] != '[';
    return false;
}

// Members are listed as they were declared. Gives 0 for an enum, and for what is no struct.
static uint32_t last_member(const struct outline *outline, uint32_t record)
{
    uint32_t last = 0;

    if (outline_entry(outline, record)->tag == DW_TAG_structure_type)
        OUTLINE_EACH_CHILD (child, outline, record)
            last = entry_is_data_member(outline_entry(outline, child)) ? child : last;
    return last;
}

static uint64_t constant_of(const struct outline *outline, uint32_t index, unsigned attribute)
{
    return unit_read_constant(outline->root.unit, outline_entry(outline, index)->offset, attribute);
}

static void flag_member(struct outline *outline, uint32_t member, enum entry_flag flag)
{
    struct entry *entry = &outline->entries.items[member];

    entry->traits += (entry->flags & flag) ? 0 : flag; // so that the fingerprint covers it
    entry->flags |= flag;
}

// A tail of struct type is either a slice of that struct or the struct itself, unsized in turn. The
// stated size is that with an empty slice, and often fits only one of the two.
static void mark_tail(struct outline *outline, uint32_t record, unsigned depth)
{
    uint32_t tail = last_member(outline, record);
    uint32_t type = tail ? outline_type_of(outline, tail) : 0;

    if (!tail || depth == MAX_NESTING ||
        (outline_entry(outline, tail)->flags & (ENTRY_IS_SLICE | ENTRY_MAY_BE_SLICE)))
        return;
    if (!last_member(outline, type)) {
        flag_member(outline, tail, ENTRY_IS_SLICE);
        return;
    }

    uint64_t size = constant_of(outline, record, DW_AT_byte_size);
    uint64_t align = constant_of(outline, record, DW_AT_alignment);
    uint64_t offset = constant_of(outline, tail, DW_AT_data_member_location);
    uint64_t inner_size = constant_of(outline, type, DW_AT_byte_size);
    if (inner_size == 0 || !is_power_of_two(align))
        return; // it takes no room either way
    if (offset + inner_size > size)
        flag_member(outline, tail, ENTRY_IS_SLICE);
    else if (align_up(offset, align) != size)
        mark_tail(outline, type, depth + 1);
    else
        flag_member(outline, tail, ENTRY_MAY_BE_SLICE);
}

void mark_unsized_tails(struct outline *outline)
{
    OUTLINE_EACH_CHILD (pointer, outline, 0) {
        const struct entry *entry = outline_entry(outline, pointer);

        if (entry->tag == DW_TAG_structure_type && entry->after == pointer + 3 &&
            strings_equal(entry[1].name, "data_ptr") && strings_equal(entry[2].name, "length") &&
            names_pointer_to_struct(entry->name))
            mark_tail(outline, outline_type_of(outline, outline_type_of(outline, pointer + 1)), 0);
    }
}
