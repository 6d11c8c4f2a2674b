#include "frontend/dwarf/scan/scan.h"

#include "frontend/dwarf/scan/deferred.h"

#include <inttypes.h>

enum {
    STRIDE = 256,
};

void scanner_free(struct scanner *scanner)
{
    abbrev_table_free(&scanner->abbrevs);
    VECTOR_FREE(&scanner->enclosing);
}

// Returns the scope that the next DIE lies in.
ALWAYS_INLINE struct scan_scope scan_die(struct scanner *scanner, const struct stepper *stepper,
                                         struct stepped_die *die, struct outline *outline,
                                         struct scan_scope scope)
{
    const struct abbrev *abbrev = die->abbrev;
    uint32_t index = (uint32_t)outline->entries.count;
    struct entry *entry = outline_next(outline);
    bool is_kept = scope.kept_roles >> abbrev->role & 1;

    if (abbrev->role == ROLE_TEMPLATE_PARAMETER)
        outline_note_template(outline, scope.entry);
    if (is_kept) {
        stepper_read(stepper, die, entry);
        entry->offset = (uint32_t)die->start;
        entry->parent = scope.entry;
        entry->after = index + 1;
        outline_append(outline, abbrev->is_landmark, abbrev->is_wrapper);
    }
    if (!abbrev->has_children ||
        (abbrev->stride.barren_kind == BARREN_ALWAYS &&
         stepper_jump_over_children(stepper, abbrev->sibling_size, &die->end)))
        return scope;
    if (is_kept && abbrev->deferred_tag && outline->may_defer &&
        defer_children(stepper, die, outline))
        return scope;
    VECTOR_PUSH(&scanner->enclosing, scope);
    if (!is_kept)
        return scope;

    outline_enter(outline, entry);
    return (struct scan_scope){index, outline_kept_roles(outline, entry)};
}

ALWAYS_INLINE struct scan_scope leave_die(struct scanner *scanner, struct outline *outline,
                                          struct scan_scope scope)
{
    outline_leave(outline, scope.entry);
    return scanner->enclosing.count ? scanner->enclosing.items[--scanner->enclosing.count] : scope;
}

// Most parameters and variables are not kept.
ALWAYS_INLINE uint64_t pass_unkept_leaves(const struct abbrev_table *table,
                                          const struct stepper *stepper, uint64_t at,
                                          unsigned kept_roles)
{
    while (!(table->leaf_roles[stepper->bytes[at]] & kept_roles) && at + UINT8_MAX < stepper->size)
        at += table->strides[stepper->bytes[at]].size;
    return at;
}

struct error *scan_unit(struct scanner *scanner, struct outline *outline)
{
    const struct unit *unit = outline->root.unit;

    scanner->abbrevs.reads_values = outline->options->wants_values;
    if (!abbrev_table_compile(&scanner->abbrevs, unit))
        return NULL;

    const struct stepper stepper = stepper_new(&scanner->abbrevs, &outline->root);
    struct stepped_die die = {.end = unit->header_size};
    struct scan_scope scope = {0, outline_kept_roles(outline, outline_entry(outline, 0))};
    bool is_valid = true;

    scanner->enclosing.count = 0;
    outline->abbrevs = scanner->keeps_abbrevs ? &scanner->abbrevs : NULL;
    outline->may_defer = outline->abbrevs && outline->toolchain.language == LANGUAGE_C &&
                         !outline->options->wants_values;
    while (is_valid && die.end < stepper.size) {
        uint64_t limit = MIN(die.end + STRIDE, stepper.size);

        outline_reserve(outline, limit - die.end); // no DIE is shorter than a byte
        while (die.end < limit) {
            uint64_t at =
                pass_unkept_leaves(&scanner->abbrevs, &stepper, die.end, scope.kept_roles);

            if (!(is_valid = stepper_next(&stepper, at, &die)))
                break;
            scope = die.abbrev ? scan_die(scanner, &stepper, &die, outline, scope)
                               : leave_die(scanner, outline, scope);
        }
    }
    if (die.abbrev && die.abbrev->state == ABBREV_UNKNOWN)
        return NULL;
    // Some producers leave out the last terminator; more than that is a unit cut short.
    if (!is_valid || scope.entry != 0)
        return error_damaged("the entry at 0x%" PRIx64 " is invalid", unit->offset + die.start);
    outline->has_traits = true;
    outline_finish(outline);
    return NULL;
}
