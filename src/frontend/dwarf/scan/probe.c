#include "frontend/dwarf/scan/probe.h"

#include "frontend/dwarf/scan/stepper.h"

enum {
    BATCH = 64,
};

struct progress {
    uint64_t at;
    int64_t depth;
    size_t named_count;
    uint32_t named[BATCH + 1]; // where the named types lie that have not been asked about yet
};

// In C a struct is no scope, and gcc describes beside it any type that is written inside it.
static bool records_hold_no_types(const struct outline *outline)
{
    return outline->toolchain.language == LANGUAGE_C && outline->toolchain.compiler == COMPILER_GCC;
}

// Passes DIEs of a fixed size, up to the first of another kind. The processor cannot predict which
// tag comes next, so a table (see struct stride) stands in for the branches on it.
static void pass_strides(const struct stride *strides, const struct stepper *stepper,
                         unsigned barren_kinds, struct progress *progress)
{
    const uint8_t *bytes = stepper->bytes;
    const uint64_t size = stepper->size;
    uint64_t at = progress->at;
    int64_t depth = progress->depth;
    size_t count = progress->named_count;

    while (at + UINT8_MAX < size && count < BATCH && strides[bytes[at]].size) {
        struct stride stride = strides[bytes[at]];

        stepper_prefetch(bytes + at);
        progress->named[count] = (uint32_t)at;
        count += stride.is_named_type;
        depth += stride.depth_change;
        at += stride.size;
        if ((stride.barren_kind & barren_kinds) &&
            stepper_jump_over_children(stepper, USUAL_SIBLING_SIZE, &at))
            depth--;
    }
    progress->at = at;
    progress->depth = depth;
    progress->named_count = count;
}

// Returns false if the DIE is invalid.
static bool pass_die(const struct stepper *stepper, unsigned barren_kinds,
                     struct progress *progress)
{
    struct stepped_die die;

    if (!stepper_next(stepper, progress->at, &die))
        return false;

    struct stride stride = die.abbrev ? die.abbrev->stride : END_OF_CHILDREN;
    progress->named[progress->named_count] = (uint32_t)die.start;
    progress->named_count += stride.is_named_type;
    if (!die.abbrev || !(stride.barren_kind & barren_kinds) ||
        !stepper_jump_over_children(stepper, die.abbrev->sibling_size, &die.end))
        progress->depth += stride.depth_change;
    progress->at = die.end;
    return true;
}

static struct probed_type read_type(const struct stepper *stepper, const struct stepped_die *die)
{
    struct entry entry;

    if (die->abbrev->has_fields)
        return (struct probed_type){stepper_read_name(stepper, die),
                                    die->abbrev->common.flags & ENTRY_DECLARATION};
    stepper_read(stepper, die, &entry);
    return (struct probed_type){entry.name, entry.flags & ENTRY_DECLARATION};
}

// A name is rarely in the cache, so all are sent for before the first is looked at.
static bool holds_wanted_name(const struct stepper *stepper, const struct progress *progress,
                              probe_judge *is_wanted, void *context)
{
    struct probed_type types[BATCH + 1];

    for (size_t i = 0; i < progress->named_count; i++) {
        struct stepped_die die;

        if (!stepper_next(stepper, progress->named[i], &die) || !die.abbrev)
            return true;
        types[i] = read_type(stepper, &die);
        __builtin_prefetch(types[i].name);
    }
    ARRAY_EACH (type, types, progress->named_count)
        if (is_wanted(context, *type))
            return true;
    return false;
}

bool probe_unit(struct abbrev_table *abbrevs, const struct outline *outline, probe_judge *is_wanted,
                void *context)
{
    const struct unit_root *root = &outline->root;

    if (!abbrev_table_compile(abbrevs, root->unit) || abbrevs->leads_elsewhere)
        return true;

    const struct stepper stepper = stepper_new(abbrevs, root);
    unsigned barren_kinds = BARREN_ALWAYS | (records_hold_no_types(outline) ? BARREN_IN_C : 0);
    struct progress progress = {.at = root->unit->header_size};

    while (progress.at < stepper.size) {
        for (progress.named_count = 0;
             progress.at < stepper.size && progress.named_count < BATCH;) {
            pass_strides(abbrevs->strides, &stepper, barren_kinds, &progress);
            if (progress.at < stepper.size && !pass_die(&stepper, barren_kinds, &progress))
                return true;
        }
        if (holds_wanted_name(&stepper, &progress, is_wanted, context))
            return true;
    }
    return progress.depth != 0; // the scan tells whether it is damaged
}
