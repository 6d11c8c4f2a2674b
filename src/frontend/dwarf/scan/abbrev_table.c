// Lists a unit's abbreviations by their codes. Each unit has a table of its own, but mostly of the
// same abbreviations under other codes, so each is compiled once and then recognized by its bytes.
#include "frontend/dwarf/scan/abbrev.h"

#include "base/byte_block.h"
#include "base/hash.h"

enum {
    // Compilers number abbreviations from 1, so an array indexed by code stays small, and a code
    // cannot be far above the number that the section has room for.
    MAX_CODE = 1 << 18,
    MAX_REMEMBERED = 2048,
};

static const struct abbrev undefined = {.state = ABBREV_UNDEFINED};

// After its tag and a flag, an abbreviation lists attributes and ends with two zero bytes. A
// constant in the list can end so too, which makes this a guess. It is 0 near the section's end.
static size_t guess_size(const struct cursor *cursor)
{
    for (size_t at = 2; at + sizeof(byte_block) < cursor_left(cursor); at += sizeof(byte_block)) {
        size_t pair =
            first_mark((block_at(cursor->next + at) | block_at(cursor->next + at + 1)) == 0);

        if (pair < sizeof(byte_block))
            return at + pair + 2;
    }
    return 0;
}

// `format` is a hash of all that compiling depends on, other than the abbreviation's own bytes.
static const struct abbrev *recall_or_compile(struct abbrev_table *table, struct cursor *cursor,
                                              const struct unit *unit, uint64_t format)
{
    struct cursor start = *cursor;
    size_t size = guess_size(cursor);
    struct abbrev *abbrev = map_get(&table->by_bytes, format + hash_span(start.next, size));

    // Only whole abbreviations are remembered, so a guess that finds one was right.
    if (abbrev) {
        cursor_skip(cursor, size);
        return abbrev;
    }
    cursor_uleb(cursor);    // the tag
    cursor_skip(cursor, 1); // whether it has children
    attribute_specs_skip(cursor);
    if (cursor->failed)
        return NULL;
    size = (size_t)(cursor->next - start.next);

    uint64_t key = format + hash_span(start.next, size);
    if ((abbrev = map_get(&table->by_bytes, key)))
        return abbrev;
    abbrev = arena_alloc_aligned(&table->arena, sizeof *abbrev, _Alignof(struct abbrev));
    abbrev->spelling = (struct bytes){arena_copy(&table->arena, start.next, size), size};
    if (!abbrev_compile(table, &start, unit, abbrev))
        return NULL;
    map_put(&table->by_bytes, key, abbrev);
    return abbrev;
}

static void forget_abbrevs(struct abbrev_table *table)
{
    map_free(&table->by_bytes);
    arena_free(&table->arena);
    table->steps.count = 0;
}

// This is a loop of its own so that its cache misses overlap.
static void summarize(struct abbrev_table *table)
{
    memset(table->strides, 0, sizeof table->strides);
    memset(table->leaf_roles, UINT8_MAX, sizeof table->leaf_roles);
    table->strides[0] = END_OF_CHILDREN;
    table->describes_types = table->leads_elsewhere = table->has_extension = false;
    for (size_t code = 1; code < table->by_code.count; code++) {
        const struct abbrev *abbrev = table->by_code.items[code];

        if (code < 0x80) {
            bool is_leaf = abbrev->stride.size && !abbrev->has_children &&
                           abbrev->role != ROLE_TEMPLATE_PARAMETER;

            table->strides[code] = abbrev->stride;
            table->leaf_roles[code] = is_leaf ? (uint8_t)(1U << abbrev->role) : UINT8_MAX;
        }
        table->describes_types |= abbrev->describes_types;
        table->leads_elsewhere |= abbrev->leads_elsewhere;
        table->has_extension |= abbrev->has_extension;
    }
}

static bool list_abbrevs(struct abbrev_table *table, const struct unit *unit, uint64_t format)
{
    struct cursor cursor = cursor_at(unit_abbreviations(unit), 0, false);

    table->by_code.count = 0;
    while (cursor_left(&cursor) > 0) {
        uint64_t code = cursor_uleb(&cursor);
        if (code == 0)
            break;
        if (code > MIN(MAX_CODE, cursor_offset(&cursor) + cursor_left(&cursor) / 4 + 256))
            return false;
        while (table->by_code.count <= code)
            VECTOR_PUSH(&table->by_code, &undefined);

        const struct abbrev *abbrev = recall_or_compile(table, &cursor, unit, format);
        if (!abbrev || table->by_code.items[code] != &undefined)
            return false;
        table->by_code.items[code] = abbrev;
    }
    return true;
}

bool abbrev_table_compile(struct abbrev_table *table, const struct unit *unit)
{
    struct form_sizes sizes = unit->sizes;
    uint64_t format = hash_mix(sizes.version << 16 | sizes.address_size << 8 | sizes.offset_size,
                               table->reads_values * 2U + unit_is_big_endian(unit));
    uint64_t key = hash_mix(unit->source->salt + format, unit->abbrev_start + unit->abbrev_offset);

    if (table->key == key)
        return true;
    if (table->by_bytes.count > MAX_REMEMBERED)
        forget_abbrevs(table);

    bool is_whole = list_abbrevs(table, unit, format);
    summarize(table);
    table->key = is_whole ? key : 0;
    return is_whole;
}

void abbrev_table_free(struct abbrev_table *table)
{
    forget_abbrevs(table);
    VECTOR_FREE(&table->by_code);
    VECTOR_FREE(&table->steps);
}

uint64_t abbrev_code_at(const struct unit *unit, uint64_t offset)
{
    struct cursor die = cursor_at(unit->bytes, offset, false);

    return cursor_uleb(&die);
}
