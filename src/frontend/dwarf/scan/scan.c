#include "frontend/dwarf/scan/scan.h"

#include "frontend/dwarf/scan/stepper.h"

#include <inttypes.h>

void scanner_free(struct scanner *scanner)
{
    abbrev_table_free(&scanner->abbrevs);
    VECTOR_FREE(&scanner->enclosing);
}

bool probe_unit(struct scanner *scanner, const struct unit_root *root,
                bool (*is_wanted)(void *context, const struct entry *entry), void *context)
{
    if (!abbrev_table_compile(&scanner->abbrevs, root->unit) || scanner->abbrevs.leads_elsewhere)
        return true;

    const struct stepper stepper = stepper_new(&scanner->abbrevs, root);
    struct stepped_die die = {.end = root->unit->header_size};
    int64_t depth = 0;

    while (die.end < stepper.size) {
        if (!stepper_next(&stepper, die.end, &die))
            return true;
        if (!die.abbrev) {
            depth--;
            continue;
        }
        if (die.abbrev->is_named_type) {
            struct entry entry;

            stepper_read(&stepper, &die, &entry);
            if (is_wanted(context, &entry))
                return true;
        }
        depth += die.abbrev->has_children - stepper_jump_over_children(&stepper, &die);
    }
    return depth != 0; // the scan tells whether it is damaged
}

// Returns the entry that the next DIE lies in.
ALWAYS_INLINE uint32_t scan_die(struct scanner *scanner, const struct stepper *stepper,
                                struct stepped_die *die, struct outline *outline, uint32_t parent)
{
    uint32_t index = (uint32_t)outline->entries.count;
    struct entry *entry = NULL;

    if (outline_keeps(outline, die->abbrev->role, parent)) {
        entry = outline_append(outline);
        stepper_read(stepper, die, entry);
        entry->offset = (uint32_t)die->start;
        entry->parent = parent;
        entry->after = index + 1;
    }
    if (!die->abbrev->has_children || stepper_jump_over_children(stepper, die))
        return parent;
    VECTOR_PUSH(&scanner->enclosing, parent);
    if (!entry)
        return parent;
    outline_enter(outline, entry);
    return index;
}

ALWAYS_INLINE uint32_t leave_die(struct scanner *scanner, struct outline *outline, uint32_t current)
{
    outline_leave(outline, current);
    return scanner->enclosing.count ? scanner->enclosing.items[--scanner->enclosing.count] : 0;
}

struct error *scan_unit(struct scanner *scanner, struct outline *outline)
{
    const struct unit *unit = outline->root.unit;

    scanner->abbrevs.reads_values = outline->options->wants_values;
    if (!abbrev_table_compile(&scanner->abbrevs, unit))
        return NULL;

    const struct stepper stepper = stepper_new(&scanner->abbrevs, &outline->root);
    struct stepped_die die = {.end = unit->header_size};
    uint32_t current = 0;
    bool is_valid = true;

    scanner->enclosing.count = 0;
    while (die.end < stepper.size && (is_valid = stepper_next(&stepper, die.end, &die)))
        current = die.abbrev ? scan_die(scanner, &stepper, &die, outline, current)
                             : leave_die(scanner, outline, current);
    if (die.abbrev && die.abbrev->state == ABBREV_UNKNOWN)
        return NULL;
    // Some producers leave out the last terminator; more than that is a unit cut short.
    if (!is_valid || current != 0)
        return error_damaged("the entry at 0x%" PRIx64 " is invalid", unit->offset + die.start);
    outline->has_traits = true;
    outline_finish(outline);
    return NULL;
}
