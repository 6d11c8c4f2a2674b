#include "frontend/dwarf/scan/stepper.h"

#include "base/hash.h"

struct stepper stepper_new(const struct abbrev_table *table, const struct unit_root *root)
{
    struct bytes strings = root->unit->source->sections.of[DEBUG_STR];

    return (struct stepper){
        .root = root,
        .bytes = root->unit->bytes.data,
        .size = root->unit->bytes.size,
        .by_code = table->by_code.items,
        .code_count = table->by_code.count,
        .steps = table->steps.items,
        .strings =
            strings.size && strings.data[strings.size - 1] == 0 ? strings : (struct bytes){0},
    };
}

static struct cursor cursor_in(const struct unit *unit, uint64_t at)
{
    return cursor_at(unit->bytes, at, unit_is_big_endian(unit));
}

static uint64_t position_of(const struct cursor *cursor)
{
    return cursor->failed ? STEP_FAILED : cursor_offset(cursor);
}

uint64_t stepper_read_long_code(const struct unit *unit, uint64_t at, uint64_t *code)
{
    struct cursor cursor = cursor_in(unit, at);

    *code = cursor_uleb(&cursor);
    return position_of(&cursor);
}

uint64_t stepper_skip_value(const struct unit *unit, uint64_t at, struct form form)
{
    struct cursor cursor = cursor_in(unit, at);

    form_read_described(&cursor, form);
    return position_of(&cursor);
}

// `start` is that of a block's length, which is one byte in any expression short enough to matter.
static bool holds_address(const uint8_t *start, const uint8_t *end, struct form form)
{
    ptrdiff_t header = MAX(form.size, 1);

    return end - start > header && operation_starts_global(start[header]);
}

void stepper_read_by_plan(const struct unit_root *root, const struct step *steps,
                          const struct abbrev *abbrev, uint64_t at, struct entry *entry)
{
    struct cursor cursor = cursor_in(root->unit, at);
    struct form_value second_name = {0};

    for (uint32_t i = 0; i < abbrev->reading.step_count; i++) {
        const struct step *step = &steps[abbrev->reading.first_step + i];

        cursor_skip(&cursor, step->skip);
        const uint8_t *start = cursor.next;
        struct form_value value = form_read_described(&cursor, step->form);
        if (step->slot == SLOT_NAME)
            entry->name = unit_string(root, value);
        else if (step->slot == SLOT_SECOND_NAME)
            second_name = value;
        else if (step->slot == SLOT_LOCATION)
            entry->flags |= holds_address(start, cursor.next, step->form) ? ENTRY_HAS_ADDRESS : 0;
        else if (step->slot == SLOT_TRAIT && value.class == CLASS_BLOCK)
            entry_take_value(entry, step, hash_span(start, (size_t)(cursor.next - start)));
        else if (step->slot != SLOT_NONE)
            entry_take_value(entry, step, value.number);
    }
    if (second_name.class && (entry->tag != DW_TAG_subprogram || (entry->flags & ENTRY_VIRTUAL)))
        entry->traits = hash_mix_string(entry->traits, unit_string(root, second_name));
}
