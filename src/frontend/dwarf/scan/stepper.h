// Steps through a unit's DIEs by their compiled abbreviations. This is the innermost loop of the
// program, so it is inlined into its users, and keeps positions as numbers, in registers.
#pragma once

#include "frontend/dwarf/scan/abbrev.h"

// A position past the end of every unit, which stays there when a DIE's size is added.
#define STEP_FAILED (UINT64_C(1) << 40)

enum {
    PREFETCH_DISTANCE = 2048,
};

struct stepper {
    const struct unit_root *root;
    const uint8_t *bytes;
    uint64_t size;
    const struct abbrev *const *by_code;
    uint64_t code_count;
    const struct step *steps;
    struct bytes strings; // empty unless .debug_str ends in a NUL
};

struct stepped_die {
    const struct abbrev *abbrev; // NULL for the end of a list of children
    uint64_t start, values, fields, end;
};

struct stepper stepper_new(const struct abbrev_table *table, const struct unit_root *root);

// The rare cases of what follows. The first two return the position after what they read.
uint64_t stepper_read_long_code(const struct unit *unit, uint64_t at, uint64_t *code);
uint64_t stepper_skip_value(const struct unit *unit, uint64_t at, struct form form);
void stepper_read_by_plan(const struct unit_root *root, const struct step *steps,
                          const struct abbrev *abbrev, uint64_t at, struct entry *entry);

// Each DIE's place depends on the one before, so the processor cannot run ahead by itself, and its
// own prefetching stops at the end of each page.
ALWAYS_INLINE void stepper_prefetch(const uint8_t *die)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the address may lie past the unit
    __builtin_prefetch((const void *)((uintptr_t)die + PREFETCH_DISTANCE));
}

ALWAYS_INLINE uint64_t stepper_skip_string(const struct stepper *stepper, uint64_t at)
{
    const uint64_t ones = UINT64_C(0x0101010101010101);
    uint64_t word = UINT64_MAX;

    if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && at + sizeof word <= stepper->size)
        memcpy(&word, stepper->bytes + at, sizeof word);

    uint64_t zero_bytes = (word - ones) & ~word & ones << 7;
    return zero_bytes ? at + (unsigned)__builtin_ctzll(zero_bytes) / 8 + 1
                      : stepper_skip_value(stepper->root->unit, at,
                                           (struct form){.layout = LAYOUT_STRING});
}

ALWAYS_INLINE uint64_t stepper_skip_plan(const struct stepper *stepper, struct plan plan,
                                         uint64_t at)
{
    for (uint32_t i = 0; i < plan.step_count; i++) {
        const struct step *step = &stepper->steps[plan.first_step + i];

        at += step->skip;
        if (step->form.layout == LAYOUT_STRING)
            at = stepper_skip_string(stepper, at);
        else if (at < stepper->size && stepper->bytes[at] < 0x80 && step->form.size <= 1)
            at += 1U + (step->form.layout == LAYOUT_BLOCK ? stepper->bytes[at] : 0);
        else
            at = stepper_skip_value(stepper->root->unit, at, step->form);
    }
    return at + plan.final_skip;
}

// `at` lies in the unit. Returns false if the DIE is invalid or has an unknown form.
ALWAYS_INLINE bool stepper_next(const struct stepper *stepper, uint64_t at, struct stepped_die *die)
{
    uint64_t code = stepper->bytes[at];

    stepper_prefetch(stepper->bytes + at);
    *die = (struct stepped_die){.start = at++};
    if (code >= 0x80) {
        uint64_t long_code = 0;

        if (at < stepper->size && stepper->bytes[at] < 0x80)
            long_code = code - 0x80 + stepper->bytes[at++] * UINT64_C(0x80);
        else
            at = stepper_read_long_code(stepper->root->unit, at - 1, &long_code);
        code = long_code;
    }
    die->values = die->fields = die->end = at;
    if (code == 0 || code >= stepper->code_count)
        return code == 0 && at <= stepper->size;
    die->abbrev = stepper->by_code[code];
    if (die->abbrev->starts_with_name)
        die->fields = stepper_skip_string(stepper, at);
    die->end = stepper_skip_plan(stepper, die->abbrev->skipping, die->fields);
    return die->end <= stepper->size && die->abbrev->state == ABBREV_READY;
}

// gcc says where a DIE's children end; clang does not, and they are then stepped over one by one.
// `*end` is that of a DIE whose last `size` bytes say so. Returns false, leaving it, if they are
// wrong.
ALWAYS_INLINE bool stepper_jump_over_children(const struct stepper *stepper, unsigned size,
                                              uint64_t *end)
{
    uint64_t sibling =
        load_unsigned(stepper->bytes + *end - size, size, unit_is_big_endian(stepper->root->unit));

    if (sibling <= *end || sibling > stepper->size)
        return false;
    *end = sibling;
    return true;
}

// It loads the 4 bytes that end with the field. A unit's header keeps them inside the unit.
ALWAYS_INLINE uint32_t field_load(const uint8_t *fields, struct field field)
{
    uint32_t word;

    memcpy(&word, fields + field.end - sizeof word, sizeof word);
    return (uint32_t)((uint64_t)word << field.bits >> 32);
}

// The DIE's abbreviation has fields.
ALWAYS_INLINE const char *stepper_read_name(const struct stepper *stepper,
                                            const struct stepped_die *die)
{
    const struct abbrev *abbrev = die->abbrev;
    uint32_t value = field_load(stepper->bytes + die->fields, abbrev->fields[SLOT_NAME]);

    if (abbrev->starts_with_name)
        return (const char *)stepper->bytes + die->values;
    if (((abbrev->name_class != CLASS_OTHER) & (abbrev->name_class != CLASS_STRING_OFFSET)) ||
        value >= stepper->strings.size)
        return unit_string(stepper->root, (struct form_value){abbrev->name_class, value});

    const char *const names[] = {NULL, (const char *)stepper->strings.data + value};
    return names[abbrev->name_class == CLASS_STRING_OFFSET];
}

// The abbreviation has fields.
ALWAYS_INLINE uint64_t stepper_read_traits(const struct abbrev *abbrev, const uint8_t *fields)
{
    const struct field *traits = &abbrev->fields[SLOT_TRAIT];
    uint64_t sum = abbrev->common.traits + abbrev->weights[0] * field_load(fields, traits[0]);

    if (!abbrev->has_rare_fields)
        return sum;
    return sum + abbrev->weights[1] * field_load(fields, traits[1]) +
           abbrev->weights[2] * field_load(fields, traits[2]);
}

// Sets all but the entry's place in the tree.
ALWAYS_INLINE void stepper_read(const struct stepper *stepper, const struct stepped_die *die,
                                struct entry *restrict entry)
{
    const struct abbrev *abbrev = die->abbrev;
    const uint8_t *fields = stepper->bytes + die->fields;
    *entry = abbrev->common;
    if (!abbrev->has_fields) {
        stepper_read_by_plan(stepper->root, stepper->steps, abbrev, die->values, entry);
        return;
    }
    entry->name = stepper_read_name(stepper, die);
    entry->type = field_load(fields, abbrev->fields[SLOT_TYPE]);
    entry->line = abbrev->common.line + field_load(fields, abbrev->fields[SLOT_LINE]);
    entry->traits = stepper_read_traits(abbrev, fields);
    if (!abbrev->has_rare_fields)
        return;
    entry->origin = field_load(fields, abbrev->fields[SLOT_ORIGIN]);
    entry->file = abbrev->common.file + field_load(fields, abbrev->fields[SLOT_FILE]);
}
