#include "frontend/dwarf/scan/deferred.h"

#include "base/hash.h"

enum {
    STRIDE = 64, // entries that room is made for at a time
};

// The children that have been passed so far. They count only once the last has been.
struct run {
    uint64_t at;
    uint64_t hash;
    uint32_t parent, index, room_end;
    unsigned tag;
};

ALWAYS_INLINE void place_child(struct entry *entries, uint32_t *type_offsets, struct run *run,
                               uint32_t type)
{
    entries[run->index].offset = 0;
    entries[run->index].parent = run->parent;
    entries[run->index].deferred_offset = (uint32_t)run->at;
    type_offsets[run->index++] = type;
}

ALWAYS_INLINE uint32_t load_masked(const uint8_t *die, struct masked_field field)
{
    uint32_t word;

    memcpy(&word, die + field.start, sizeof word);
    return word & field.mask;
}

// Half of all the DIEs of a kernel pass through this loop. It stops at the first that is unusual.
static void pass_usual_children(const struct stepper *stepper, struct outline *outline,
                                struct run *result)
{
    const uint64_t code_count = MIN(stepper->code_count, 0x80);
    const uint64_t size = stepper->size;
    const uint8_t *bytes = stepper->bytes;
    const struct abbrev *const *by_code = stepper->by_code;
    struct entry *entries = outline->entries.items;
    uint32_t *type_offsets = outline->type_offsets.items;
    struct run run = *result;

    // With this many bytes left, no load below can leave the unit.
    if (run.at + (uint64_t)(run.room_end - run.index + 1) * MAX_USUAL_SIZE > size)
        return;
    while (run.index < run.room_end && bytes[run.at] < code_count) {
        const uint8_t *die = bytes + run.at;
        const struct abbrev *abbrev = by_code[*die];
        const struct usual_child *usual = &abbrev->usual;
        uint32_t type = load_masked(die, usual->type);

        if (usual->tag != run.tag || type >= size)
            break;
        run.hash =
            hash_step(run.hash, usual->constant + NAME_WEIGHT * load_masked(die, usual->name) +
                                    LINE_WEIGHT * load_masked(die, usual->line) +
                                    abbrev->weights[0] * load_masked(die, usual->trait));
        place_child(entries, type_offsets, &run, type);
        run.at += usual->size;
    }
    *result = run;
}

// Returns false if it cannot be deferred. A usual child gets the hash here that it gets above, so
// that the fingerprint of a record does not depend on where it lies or on how its codes are
// spelled.
static bool pass_child(const struct stepper *stepper, const struct stepped_die *child,
                       struct outline *outline, struct run *run)
{
    const struct abbrev *abbrev = child->abbrev;
    const uint8_t *fields = stepper->bytes + child->fields;
    uint32_t type = field_load(fields, abbrev->fields[SLOT_TYPE]);

    if (abbrev->deferrable_tag != run->tag || type >= stepper->size)
        return false;

    uint64_t name = abbrev->name_class == CLASS_STRING_OFFSET && outline->merged_strings.size
                        ? field_load(fields, abbrev->fields[SLOT_NAME])
                    : abbrev->name_class == CLASS_OTHER
                        ? 0
                        : hash_string(stepper_read_name(stepper, child));
    run->hash =
        hash_step(run->hash, abbrev->hash_of_constants + NAME_WEIGHT * name +
                                 LINE_WEIGHT * field_load(fields, abbrev->fields[SLOT_LINE]) +
                                 stepper_read_traits(abbrev, fields));
    place_child(outline->entries.items, outline->type_offsets.items, run, type);
    run->at = child->end;
    return true;
}

bool defer_children(const struct stepper *stepper, struct stepped_die *die, struct outline *outline)
{
    uint32_t parent = (uint32_t)outline->entries.count - 1;
    struct run run = {.at = die->end,
                      .hash = outline->merged_strings.size ? outline->salt : 0,
                      .parent = parent,
                      .index = parent + 1,
                      .tag = die->abbrev->deferred_tag};
    struct stepped_die child;

    for (;;) {
        run.room_end = run.index + STRIDE;
        if (run.room_end >= MIN(outline->entries.capacity, outline->type_offsets.capacity))
            outline_reserve(outline, run.room_end - parent);
        if (outline->merged_strings.size)
            pass_usual_children(stepper, outline, &run);
        if (run.at >= stepper->size)
            return false;
        if (stepper->bytes[run.at] == 0)
            break;
        if (!stepper_next(stepper, run.at, &child) || !child.abbrev ||
            !pass_child(stepper, &child, outline, &run))
            return false;
    }

    struct entry *entry = &outline->entries.items[parent];
    outline->entries.count = entry->after = run.index;
    entry->traits += run.hash;
    entry->flags |= ENTRY_DEFERS_CHILDREN;
    die->end = run.at + 1;
    return true;
}

static void read_entries(struct outline *outline, uint32_t first, uint32_t end)
{
    const struct stepper stepper = stepper_new(outline->deferring_abbrevs, &outline->root);

    for (uint32_t index = first; index < end; index++) {
        struct entry *entry = &outline->entries.items[index];
        uint32_t parent = entry->parent;
        struct stepped_die die;

        if (entry->offset || !stepper_next(&stepper, entry->deferred_offset, &die) || !die.abbrev)
            continue;
        stepper_read(&stepper, &die, entry);
        entry->offset = (uint32_t)die.start;
        entry->parent = parent;
        entry->after = index + 1;
    }
}

void read_deferred_entry(struct outline *outline, uint32_t index)
{
    if (outline_entry(outline, index)->offset == 0)
        read_entries(outline, index, index + 1);
}

void read_deferred_children(struct outline *outline, uint32_t parent)
{
    if (outline_entry(outline, parent)->flags & ENTRY_DEFERS_CHILDREN)
        read_entries(outline, parent + 1, outline_entry(outline, parent)->after);
}
