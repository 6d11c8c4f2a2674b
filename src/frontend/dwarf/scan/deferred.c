#include "frontend/dwarf/scan/deferred.h"

#include "base/hash.h"

enum {
    STRIDE = 64, // children that room is made for at a time
};

// The children that have been passed so far. They count only once the last has been.
struct run {
    uint64_t at;
    uint64_t hash;
    struct deferred_child *next, *room_end;
    unsigned tag;
};

ALWAYS_INLINE uint32_t load_masked(const uint8_t *die, struct masked_field field)
{
    uint32_t word;

    memcpy(&word, die + field.start, sizeof word);
    return word & field.mask;
}

// Half of all the DIEs of a kernel pass through this loop. It stops at the first that is unusual.
static void pass_usual_children(const struct stepper *stepper, struct run *result)
{
    const uint64_t code_count = MIN(stepper->code_count, 0x80);
    const uint64_t size = stepper->size;
    const uint8_t *bytes = stepper->bytes;
    const struct abbrev *const *by_code = stepper->by_code;
    struct run run = *result;

    // With this many bytes left, no load below can leave the unit.
    if (run.at + (uint64_t)(STRIDE + 1) * MAX_USUAL_SIZE > size)
        return;
    while (run.next < run.room_end && bytes[run.at] < code_count) {
        const uint8_t *die = bytes + run.at;
        const struct usual_child *usual = &by_code[*die]->usual;
        uint64_t type = load_masked(die, usual->type);

        if (usual->tag != run.tag || type - 1 >= size - 1)
            break;
        stepper_prefetch(die);
        run.hash =
            hash_step(run.hash, usual->constant + NAME_WEIGHT * load_masked(die, usual->name) +
                                    LINE_WEIGHT * load_masked(die, usual->line) +
                                    usual->trait_weight * load_masked(die, usual->trait));
        *run.next++ = (struct deferred_child){(uint32_t)type, .offset = (uint32_t)run.at};
        run.at += usual->size;
    }
    *result = run;
}

// Returns false if it cannot be deferred. A usual child gets the hash here that it gets above, so
// that the fingerprint of a record does not depend on where it lies or on how its codes are
// spelled.
static bool pass_child(const struct stepper *stepper, const struct stepped_die *child,
                       const struct outline *outline, struct run *run)
{
    const struct abbrev *abbrev = child->abbrev;
    const uint8_t *fields = stepper->bytes + child->fields;
    uint32_t type = field_load(fields, abbrev->fields[SLOT_TYPE]);

    if (abbrev->deferrable_tag != run->tag || type == 0 || type >= stepper->size)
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
    *run->next++ = (struct deferred_child){type, .offset = (uint32_t)child->start};
    run->at = child->end;
    return true;
}

bool defer_children(const struct stepper *stepper, struct stepped_die *die, struct outline *outline)
{
    uint32_t heading = (uint32_t)outline->deferred.count;
    size_t end = heading + 1;
    struct run run = {.at = die->end,
                      .hash = outline->merged_strings.size ? outline->salt : 0,
                      .tag = die->abbrev->deferred_tag};
    struct stepped_die child;

    for (bool is_last = false; !is_last; end = (size_t)(run.next - outline->deferred.items)) {
        VECTOR_RESERVE(&outline->deferred, end + STRIDE + 1);
        run.next = &outline->deferred.items[end];
        run.room_end = run.next + STRIDE;
        if (outline->merged_strings.size)
            pass_usual_children(stepper, &run);
        if (run.at >= stepper->size)
            return false;
        is_last = stepper->bytes[run.at] == 0;
        if (!is_last && (!stepper_next(stepper, run.at, &child) || !child.abbrev ||
                         !pass_child(stepper, &child, outline, &run)))
            return false;
    }

    struct entry *parent = VECTOR_LAST(&outline->entries);
    outline->deferred.items[heading] =
        (struct deferred_child){.parent = (uint32_t)outline->entries.count - 1};
    outline->deferred.count = end;
    parent->deferred.first = heading + 1;
    parent->deferred.count = (uint32_t)end - parent->deferred.first;
    parent->traits += run.hash;
    parent->flags |= ENTRY_DEFERS_CHILDREN;
    die->end = run.at + 1;
    return true;
}

static uint32_t entry_for(const struct outline *outline, uint32_t position)
{
    return (uint32_t)outline->entries.count + position;
}

static void read_entries(struct outline *outline, uint32_t parent, uint32_t first, uint32_t count)
{
    const struct stepper stepper = stepper_new(outline->abbrevs, &outline->root);

    for (uint32_t position = first; position < first + count; position++) {
        const struct deferred_child *child = &outline->deferred.items[position];
        uint32_t index = entry_for(outline, position);
        struct entry *entry = &outline->entries.items[index];
        struct stepped_die die;

        if (stepper_next(&stepper, child->offset, &die) && die.abbrev) // as it was in the scan
            stepper_read(&stepper, &die, entry);
        entry->offset = child->offset;
        entry->parent = parent;
        entry->after = index + 1;
        outline->type_offsets.items[index] = child->type_offset;
    }
}

uint32_t read_deferred_child(struct outline *outline, uint32_t position)
{
    const struct deferred_child *heading = &outline->deferred.items[position];

    while (heading->type_offset)
        heading--;
    read_entries(outline, heading->parent, position, 1);
    return entry_for(outline, position);
}

uint32_t read_children(struct outline *outline, uint32_t parent)
{
    struct entry *entry = &outline->entries.items[parent];

    if (!(entry->flags & ENTRY_DEFERS_CHILDREN))
        return parent;

    uint32_t heading = entry_for(outline, entry->deferred.first - 1);
    if (entry->flags & ENTRY_HAS_READ_CHILDREN)
        return heading;
    entry->flags |= ENTRY_HAS_READ_CHILDREN;
    read_entries(outline, parent, entry->deferred.first, entry->deferred.count);
    outline->entries.items[heading].after = heading + 1 + entry->deferred.count;
    return heading;
}
