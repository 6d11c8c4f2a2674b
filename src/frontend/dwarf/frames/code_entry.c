#include "frontend/dwarf/frames/code_entry.h"

static struct raw_attribute *field_of(struct code_entry *entry, uint64_t attribute)
{
    switch (attribute) {
    case DW_AT_low_pc:
        return &entry->low_pc;
    case DW_AT_high_pc:
        return &entry->high_pc;
    case DW_AT_ranges:
        return &entry->ranges;
    case DW_AT_location:
        return &entry->location;
    case DW_AT_frame_base:
        return &entry->frame_base;
    case DW_AT_type:
        return &entry->type;
    case DW_AT_abstract_origin:
        return &entry->origin;
    case DW_AT_decl_line:
        return &entry->line;
    case DW_AT_call_line:
        return &entry->call_line;
    case DW_AT_loclists_base:
        return &entry->locations_base;
    case DW_AT_rnglists_base:
    case DW_AT_GNU_ranges_base:
        return &entry->ranges_base;
    default:
        return NULL;
    }
}

bool code_entry_read(const struct code_unit *unit, struct cursor *cursor, struct code_entry *entry)
{
    uint64_t code = cursor_uleb(cursor);
    struct cursor table = cursor_at(unit_abbreviations(unit->root.unit),
                                    (uintptr_t)map_get(&unit->abbreviations, code), false);

    *entry = (struct code_entry){0};
    if (code == 0 || cursor_offset(&table) == 0)
        return code == 0 && !cursor->failed;
    entry->tag = cursor_uleb(&table);
    entry->has_children = cursor_u8(&table);
    for (struct attribute_spec spec; attribute_spec_next(&table, &spec);) {
        struct raw_attribute *field = field_of(entry, spec.name);
        uint64_t form = spec.form == DW_FORM_indirect ? cursor_uleb(cursor) : spec.form;
        struct form_value value = form_read(cursor, form, spec.implicit, unit->root.unit->sizes);

        if (field)
            *field = (struct raw_attribute){form, value};
    }
    return !cursor->failed;
}

bool code_unit_open(struct code_unit *code_unit, const struct unit *unit)
{
    struct cursor table = cursor_at(unit_abbreviations(unit), 0, false);
    struct attribute_spec spec;

    if (!succeeded(unit_read_root(unit, &code_unit->root)))
        return false;
    unit_root_inherit(&code_unit->root);
    for (uint64_t code; (code = cursor_uleb(&table)) != 0;) {
        map_put(&code_unit->abbreviations, code, (void *)(uintptr_t)cursor_offset(&table));
        cursor_uleb(&table);
        cursor_skip(&table, 1);
        while (attribute_spec_next(&table, &spec)) {
        }
    }

    struct cursor top = code_unit_cursor(code_unit, unit->header_size);
    return code_entry_read(code_unit, &top, &code_unit->top);
}

void code_unit_close(struct code_unit *unit)
{
    map_free(&unit->abbreviations);
}

// Lists (DWARF 5, sections 2.6.2 and 2.17.3). Each item gives a range of addresses, or a base for
// the items after it. In a list of locations, an expression follows each range.

enum item_kind {
    ITEM_END,
    ITEM_BASE_BY_INDEX,
    ITEM_INDICES,
    ITEM_INDEX_AND_LENGTH,
    ITEM_OFFSETS,
    ITEM_DEFAULT, // only locations have it, so that the later kinds have two numbers
    ITEM_BASE,
    ITEM_ADDRESSES,
    ITEM_ADDRESS_AND_LENGTH,
};

struct list {
    const struct code_unit *unit;
    struct cursor cursor;
    uint64_t base;
    bool has_locations;
    bool has_kinds; // before DWARF 5, only a split unit's locations do
};

static uint64_t address_of(const struct code_unit *unit, struct raw_attribute attribute)
{
    return attribute.form && attribute.form != DW_FORM_addr
               ? unit_address_by_index(&unit->root, attribute.value.number)
               : attribute.value.number;
}

// An index leads into a table of offsets. A split unit does not say where its table is: straight
// after the header of its share of the section.
static uint64_t find_new_list(const struct code_unit *unit, struct bytes section,
                              struct raw_attribute attribute, bool has_locations)
{
    const struct unit *raw = unit->root.unit;
    uint64_t size = raw->sizes.offset_size;
    uint64_t share = has_locations ? raw->locations_start : raw->ranges_start;
    struct raw_attribute stated = has_locations ? unit->top.locations_base : unit->top.ranges_base;
    uint64_t table = stated.form ? stated.value.number : share + (size == 4 ? 12 : 20);

    if (attribute.form != DW_FORM_loclistx && attribute.form != DW_FORM_rnglistx)
        return share + attribute.value.number;

    struct cursor entry = cursor_at(section, table + attribute.value.number * size, false);
    uint64_t offset = cursor_unsigned(&entry, (unsigned)size);
    return entry.failed ? UINT64_MAX : table + offset;
}

static struct list open_list(const struct code_unit *unit, struct raw_attribute attribute,
                             bool has_locations)
{
    const struct code_unit *in_program = unit->skeleton ? unit->skeleton : unit;
    bool is_new = unit->root.unit->sizes.version >= 5;
    uint64_t offset = attribute.value.number;
    struct bytes section;

    if (is_new) {
        section = has_locations ? unit->lists->locations : unit->lists->ranges;
        offset = find_new_list(unit, section, attribute, has_locations);
    } else if (has_locations) {
        section = unit->lists->old_locations;
        offset += unit->root.unit->locations_start;
    } else {
        section = in_program->lists->old_ranges;
        offset += unit->skeleton ? unit->skeleton->top.ranges_base.value.number : 0;
    }
    return (struct list){unit, cursor_at(section, offset, false),
                         address_of(in_program, in_program->top.low_pc), has_locations,
                         is_new || (has_locations && unit->skeleton)};
}

static uint64_t read_indexed_address(struct list *list)
{
    return unit_address_by_index(&list->unit->root, cursor_uleb(&list->cursor));
}

static enum item_kind read_item_with_kind(struct list *list, struct code_range *range)
{
    struct cursor *cursor = &list->cursor;
    bool is_new = list->unit->root.unit->sizes.version >= 5;
    unsigned kind = cursor_u8(cursor);

    kind += !list->has_locations && kind >= ITEM_DEFAULT;
    switch (kind) {
    case ITEM_BASE_BY_INDEX:
    case ITEM_BASE:
        list->base = kind == ITEM_BASE ? cursor_u64(cursor) : read_indexed_address(list);
        return ITEM_BASE;
    case ITEM_INDICES:
    case ITEM_ADDRESSES:
        range->start = kind == ITEM_INDICES ? read_indexed_address(list) : cursor_u64(cursor);
        range->end = kind == ITEM_INDICES ? read_indexed_address(list) : cursor_u64(cursor);
        return ITEM_ADDRESSES;
    case ITEM_INDEX_AND_LENGTH:
    case ITEM_ADDRESS_AND_LENGTH:
        range->start =
            kind == ITEM_INDEX_AND_LENGTH ? read_indexed_address(list) : cursor_u64(cursor);
        range->end = range->start + (is_new ? cursor_uleb(cursor) : cursor_u32(cursor));
        return ITEM_ADDRESSES;
    case ITEM_OFFSETS:
        range->start = list->base + (is_new ? cursor_uleb(cursor) : cursor_u32(cursor));
        range->end = list->base + (is_new ? cursor_uleb(cursor) : cursor_u32(cursor));
        return ITEM_ADDRESSES;
    case ITEM_DEFAULT:
        *range = (struct code_range){0, UINT64_MAX};
        return ITEM_ADDRESSES;
    default:
        return ITEM_END;
    }
}

static enum item_kind read_pair(struct list *list, struct code_range *range)
{
    uint64_t first = cursor_u64(&list->cursor);
    uint64_t second = cursor_u64(&list->cursor);

    if (first == UINT64_MAX) {
        list->base = second;
        return ITEM_BASE;
    }
    *range = (struct code_range){list->base + first, list->base + second};
    return first || second ? ITEM_ADDRESSES : ITEM_END;
}

static bool next_range(struct list *list, struct code_range *range)
{
    enum item_kind kind;

    do
        kind = list->has_kinds ? read_item_with_kind(list, range) : read_pair(list, range);
    while (kind == ITEM_BASE);
    return kind != ITEM_END && !list->cursor.failed;
}

// A linker gives the address 0 to what it has dropped.
static void add_range(code_ranges *ranges, struct code_range range)
{
    if (range.start && range.start < range.end)
        VECTOR_PUSH(ranges, range);
}

void code_entry_ranges(const struct code_unit *unit, const struct code_entry *entry,
                       code_ranges *ranges)
{
    struct code_range range;

    if (entry->ranges.form) {
        for (struct list list = open_list(unit, entry->ranges, false); next_range(&list, &range);)
            add_range(ranges, range);
    } else if (entry->low_pc.form && entry->high_pc.form) {
        range.start = address_of(unit, entry->low_pc);
        range.end = entry->high_pc.value.class == CLASS_CONSTANT
                        ? range.start + entry->high_pc.value.number
                        : address_of(unit, entry->high_pc);
        add_range(ranges, range);
    }
}

struct bytes code_location_at(const struct code_unit *unit, struct raw_attribute location,
                              uint64_t address)
{
    struct form_sizes sizes = unit->root.unit->sizes;
    struct code_range range;

    if (!location.form)
        return (struct bytes){0};
    if (!location_is_listed(location)) {
        struct cursor block = code_unit_cursor(unit, location.value.number);
        unsigned size = form_describe(location.form, sizes).size;

        return cursor_bytes(&block,
                            size ? cursor_unsigned(&block, MIN(size, 4)) : cursor_uleb(&block));
    }
    for (struct list list = open_list(unit, location, true); next_range(&list, &range);) {
        struct bytes expression =
            cursor_bytes(&list.cursor,
                         sizes.version >= 5 ? cursor_uleb(&list.cursor) : cursor_u16(&list.cursor));

        if (address >= range.start && address < range.end)
            return expression;
    }
    return (struct bytes){0};
}
