#include "frontend/dwarf/scan/plain_abbrevs.h"

#include "frontend/dwarf/scan/unit_root.h"

// Whether the bytes hold a number of 8 to 14 bits as a ULEB. Few of them have their top bit set, so
// this is much faster than memmem.
static bool holds_uleb(struct bytes bytes, unsigned number)
{
    for (uint64_t at = 0; at + 1 < bytes.size; at++) {
        const uint8_t *found =
            memchr(bytes.data + at, (uint8_t)(number | 0x80), bytes.size - at - 1);

        if (!found || found[1] == number >> 7)
            return found != NULL;
        at = (uint64_t)(found - bytes.data);
    }
    return false;
}

// A quick look, which can say yes in error.
static bool may_have_extensions(struct bytes table)
{
    return holds_uleb(table, FORM_ADDRESS_INDEX_AND_OFFSET) || holds_uleb(table, DW_AT_GNU_dwo_id);
}

void text_add_uleb(struct text *text, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        text_add_char(text, (char)(number | 0x80));
    text_add_char(text, (char)number);
}

// Copies what the cursor has passed since `start`.
static void add_passed(struct text *table, const uint8_t *start, const struct cursor *cursor)
{
    text_add_span(table, (const char *)start, (size_t)(cursor->next - start));
}

// Returns whether it changed any.
static bool add_attributes(struct text *table, struct cursor *cursor, unsigned version)
{
    struct attribute_spec spec;
    bool has_changed = false;

    for (const uint8_t *start = cursor->next; attribute_spec_next(cursor, &spec);
         start = cursor->next) {
        if (spec.form == FORM_ADDRESS_INDEX_AND_OFFSET) {
            text_add_uleb(table, spec.name);
            text_add_uleb(table, DW_FORM_addrx);
            text_add_uleb(table,
                          spec.name == DW_AT_low_pc ? ATTRIBUTE_ADDRESS_OFFSET : ATTRIBUTE_IGNORED);
            text_add_uleb(table, DW_FORM_data4);
            has_changed = true;
        } else if (spec.name == DW_AT_GNU_dwo_id && spec.form == DW_FORM_data8 && version >= 5) {
            text_add_uleb(table, ATTRIBUTE_IGNORED);
            text_add_uleb(table, spec.form);
            has_changed = true;
        } else {
            add_passed(table, start, cursor);
        }
    }
    text_add_span(table, "\0", 2);
    return has_changed;
}

// Nothing reads what lies before the table. The memory is passed on from unit to unit, since
// mapping it anew would cost more than reordering a table saves.
static struct own_abbrevs section_around(const struct unit *unit, const struct text *table)
{
    struct source *source = unit->source;
    struct own_abbrevs own = {.size = unit->abbrev_offset + table->length + 1};

    if (source->spare_abbrevs.count)
        own.buffer = source->spare_abbrevs.items[--source->spare_abbrevs.count];
    if (!own.buffer.data || own.buffer.size < own.size) {
        free((void *)own.buffer.data);
        own.buffer.size = MAX(own.size, source->sections.of[DEBUG_ABBREV].size);
        own.buffer.data = xlarge_buffer(own.buffer.size);
    }
    // The text's own NUL ends the table.
    memcpy((uint8_t *)own.buffer.data + unit->abbrev_offset, text_string(table), table->length + 1);
    return own;
}

void own_abbrevs_release(const struct unit *unit, struct own_abbrevs own)
{
    if (own.size)
        VECTOR_PUSH(&unit->source->spare_abbrevs, own.buffer);
}

static struct own_abbrevs in_plain_words(const struct unit *unit)
{
    struct cursor cursor = cursor_at(unit_abbreviations(unit), 0, false);
    SCOPED(text_free) struct text table = {0};
    bool has_changed = false;

    for (const uint8_t *start = cursor.next; cursor_uleb(&cursor) != 0; start = cursor.next) {
        cursor_uleb(&cursor);    // the tag
        cursor_skip(&cursor, 1); // whether it has children
        add_passed(&table, start, &cursor);
        has_changed |= add_attributes(&table, &cursor, unit->sizes.version);
    }
    return has_changed && !cursor.failed ? section_around(unit, &table) : (struct own_abbrevs){0};
}

struct own_abbrevs own_abbrevs_for(const struct unit *unit, const struct text *ordered)
{
    struct cursor cursor = cursor_at(unit_abbreviations(unit), 0, false);

    if (ordered && ordered->length)
        return section_around(unit, ordered);
    while (cursor_uleb(&cursor) != 0) {
        cursor_uleb(&cursor);
        cursor_skip(&cursor, 1);
        attribute_specs_skip(&cursor);
    }
    return may_have_extensions((struct bytes){cursor.start, cursor_offset(&cursor)})
               ? in_plain_words(unit)
               : (struct own_abbrevs){0};
}
