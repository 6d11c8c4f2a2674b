#include "index/scan.h"

#include "base/hash.h"

#include <inttypes.h>

struct scan {
    struct outline *outline;
    const struct step *steps;
    struct cursor cursor;
    const uint8_t *quick_end; // below it, 8 bytes can be loaded as a native number
    uint64_t values[SLOT_COUNT];
};

void scanner_free(struct scanner *scanner)
{
    abbrev_table_free(&scanner->abbrevs);
    VECTOR_FREE(&scanner->enclosing);
}

// A block's value is the hash of its bytes, and a string's is its position.
static uint64_t run_slow_step(struct cursor *cursor, const struct step *step)
{
    struct bytes block;

    cursor_skip(cursor, step->skip);
    uint64_t position = cursor_offset(cursor);
    switch (step->layout) {
    case LAYOUT_STRING:
        cursor_string(cursor);
        return position;
    case LAYOUT_ULEB:
        return cursor_uleb(cursor);
    case LAYOUT_SLEB:
        return (uint64_t)cursor_sleb(cursor);
    case LAYOUT_IMPLICIT:
        return step->constant;
    case LAYOUT_BLOCK:
        block = cursor_bytes(cursor, step->size ? cursor_unsigned(cursor, step->size)
                                                : cursor_uleb(cursor));
        break;
    default:
        if (step->size <= 8)
            return cursor_unsigned(cursor, step->size);
        block = cursor_bytes(cursor, step->size);
    }
    return step->slot == SLOT_NONE ? 0 : hash_span(block.data, block.size);
}

static inline void run_plan(struct scan *scan, const struct plan *plan)
{
    const struct step *step = scan->steps + plan->first_step;
    const uint8_t *next = scan->cursor.next;

    for (uint32_t left = plan->step_count; left > 0; left--, step++) {
        bool is_simple = step->layout <= LAYOUT_IMPLICIT && step->size <= 8;

        if (is_simple && scan->quick_end - next > (ptrdiff_t)step->skip) {
            uint64_t word;

            memcpy(&word, next + step->skip, sizeof word);
            scan->values[step->slot] = (step->size ? word : UINT64_MAX) & step->constant;
            next += step->skip + step->size;
        } else {
            scan->cursor.next = next;
            scan->values[step->slot] = run_slow_step(&scan->cursor, step);
            next = scan->cursor.next;
        }
    }
    scan->cursor.next = next;
    cursor_skip(&scan->cursor, plan->final_skip);
}

static inline const char *slot_string(const struct scan *scan, const struct abbrev *abbrev,
                                      enum slot slot)
{
    return unit_string(&scan->outline->root,
                       (struct form_value){abbrev->classes[slot], scan->values[slot]});
}

static inline uint64_t slot_number(const struct scan *scan, const struct abbrev *abbrev,
                                   enum slot slot)
{
    return abbrev->classes[slot] == CLASS_CONSTANT ? scan->values[slot] : 0;
}

static inline uint64_t hash_traits(const struct scan *scan, const struct abbrev *abbrev,
                                   unsigned flags)
{
    uint64_t hash = abbrev->trait_seed + slot_number(scan, abbrev, SLOT_VIRTUALITY);

    for (unsigned i = 0; i < abbrev->trait_count; i++)
        hash = hash_mix(hash, scan->values[SLOT_FIRST_TRAIT + i]);
    // Of a function's linkage names, only those that the model keeps are worth a cache miss.
    if (abbrev->classes[SLOT_SECOND_NAME] &&
        (abbrev->tag != DW_TAG_subprogram || (flags & ENTRY_VIRTUAL)))
        hash = hash_mix_string(hash, slot_string(scan, abbrev, SLOT_SECOND_NAME));
    return hash;
}

static inline struct entry *add_entry(struct scan *scan, const struct abbrev *abbrev,
                                      uint32_t offset, uint32_t parent)
{
    struct entry *entry = outline_append(scan->outline);
    unsigned flags = abbrev->flags;

    flags |= slot_number(scan, abbrev, SLOT_DECLARATION) ? ENTRY_DECLARATION : 0;
    flags |= slot_number(scan, abbrev, SLOT_ARTIFICIAL) ? ENTRY_ARTIFICIAL : 0;
    flags |= slot_number(scan, abbrev, SLOT_VIRTUALITY) ? ENTRY_VIRTUAL : 0;
    *entry = (struct entry){
        .offset = offset,
        .parent = parent,
        .after = (uint32_t)scan->outline->entries.count,
        .name = slot_string(scan, abbrev, SLOT_NAME),
        .type = scan->values[SLOT_TYPE],
        .origin = scan->values[SLOT_ORIGIN],
        .traits = hash_traits(scan, abbrev, flags),
        .file = abbrev->classes[SLOT_FILE] ? (uint32_t)scan->values[SLOT_FILE] : UINT32_MAX,
        .line = (uint32_t)slot_number(scan, abbrev, SLOT_LINE),
        .tag = abbrev->tag,
        .flags = (uint16_t)flags,
        .type_class = abbrev->classes[SLOT_TYPE],
        .origin_class = abbrev->classes[SLOT_ORIGIN],
    };
    return entry;
}

// gcc says where a DIE's children end; clang does not, and they are then stepped over one by one.
static inline bool jump_over_children(struct scan *scan, const struct abbrev *abbrev)
{
    uint64_t sibling = scan->values[SLOT_SIBLING];
    uint64_t here = cursor_offset(&scan->cursor);

    if (!abbrev->classes[SLOT_SIBLING] || sibling <= here ||
        sibling - here > cursor_left(&scan->cursor))
        return false;
    scan->cursor.next = scan->cursor.start + sibling;
    return true;
}

// Reads one DIE, and returns the entry that the DIE after it lies in.
static inline uint32_t scan_die(struct scanner *scanner, struct scan *scan,
                                const struct abbrev *abbrev, uint32_t offset, uint32_t parent)
{
    struct outline *outline = scan->outline;
    bool is_kept = outline_keeps(outline, abbrev->role, parent);

    run_plan(scan, is_kept ? &abbrev->reading : &abbrev->skipping);
    if (scan->cursor.failed)
        return parent;

    struct entry *entry = is_kept ? add_entry(scan, abbrev, offset, parent) : NULL;
    bool is_barren = abbrev->role == ROLE_BARREN || abbrev->tag == DW_TAG_enumeration_type;
    if (!abbrev->has_children || (is_barren && jump_over_children(scan, abbrev)))
        return parent;
    VECTOR_PUSH(&scanner->enclosing, parent);
    if (!entry)
        return parent;
    outline_enter(outline, entry);
    return (uint32_t)outline->entries.count - 1;
}

static inline uint32_t leave_die(struct scanner *scanner, struct outline *outline, uint32_t current)
{
    outline_leave(outline, current);
    return scanner->enclosing.count ? scanner->enclosing.items[--scanner->enclosing.count] : 0;
}

struct error *scan_unit(struct scanner *scanner, struct outline *outline)
{
    const struct unit *unit = outline->root.unit;
    const struct abbrev_table *table = &scanner->abbrevs;

    if (!abbrev_table_compile(&scanner->abbrevs, unit))
        return NULL;

    struct scan scan = {
        .outline = outline,
        .steps = table->steps.items,
        .cursor = cursor_at(unit->bytes, unit->header_size, unit_is_big_endian(unit)),
    };
    bool is_native = !scan.cursor.big_endian && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;
    uint32_t current = 0;
    uint32_t offset = 0;

    scan.quick_end = is_native ? scan.cursor.end - 8 : scan.cursor.start;
    scanner->enclosing.count = 0;
    while (cursor_left(&scan.cursor) > 0) {
        offset = (uint32_t)cursor_offset(&scan.cursor);
        uint64_t code = cursor_uleb(&scan.cursor);

        if (code == 0)
            current = leave_die(scanner, outline, current);
        else if (code >= table->by_code.count || !table->by_code.items[code].tag)
            cursor_fail(&scan.cursor);
        else if (table->by_code.items[code].is_unknown)
            return NULL;
        else
            current = scan_die(scanner, &scan, &table->by_code.items[code], offset, current);
    }
    // Some producers leave out the last terminator; more than that is a unit cut short.
    if (scan.cursor.failed || current != 0)
        return error_damaged("the entry at 0x%" PRIx64 " is invalid", unit->offset + offset);
    outline->has_traits = true;
    outline_finish(outline);
    return NULL;
}
