#include "frontend/dwarf/scan/deferred.h"

#include "base/hash.h"

#define LINE_WEIGHT UINT64_C(0xa0761d6478bd642f) // any large odd number

// Every fact of it that a fingerprint covers can be loaded from a field.
ALWAYS_INLINE uint64_t hash_child(const struct stepper *stepper, const struct stepped_die *child,
                                  const struct outline *outline, uint64_t hash)
{
    const struct abbrev *abbrev = child->abbrev;
    const uint8_t *fields = stepper->bytes + child->fields;
    uint64_t line = abbrev->common.line + field_load(fields, abbrev->fields[SLOT_LINE]);

    hash += stepper_read_traits(abbrev, fields) + (line << 16 | abbrev->common.flags) * LINE_WEIGHT;
    return hash_mix(hash, outline_hash_name(outline, stepper_read_name(stepper, child)));
}

bool defer_children(const struct stepper *stepper, struct stepped_die *die, struct outline *outline)
{
    const struct stepper steps = *stepper; // a copy, which no store below can change
    unsigned tag = die->abbrev->deferred_tag;
    uint32_t parent = (uint32_t)outline->entries.count - 1;
    uint32_t index = parent + 1;
    struct stepped_die child = {.end = die->end};
    uint64_t hash = 0;

    for (;; index++) {
        if (child.end >= steps.size || !stepper_next(&steps, child.end, &child))
            return false;
        if (!child.abbrev)
            break;

        uint32_t type = field_load(steps.bytes + child.fields, child.abbrev->fields[SLOT_TYPE]);
        if (!child.abbrev->can_be_deferred || child.abbrev->common.tag != tag || type >= steps.size)
            return false;
        if (index >= outline->entries.capacity || index >= outline->type_offsets.capacity)
            outline_reserve(outline, index - parent);

        struct entry *entry = &outline->entries.items[index];
        entry->offset = 0;
        entry->parent = parent;
        entry->deferred_offset = (uint32_t)child.start;
        outline->type_offsets.items[index] = type;
        hash = hash_child(&steps, &child, outline, hash);
    }
    outline->entries.count = index;
    outline->entries.items[parent].after = index;
    outline->entries.items[parent].traits += hash;
    outline->entries.items[parent].flags |= ENTRY_DEFERS_CHILDREN;
    die->end = child.end;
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
