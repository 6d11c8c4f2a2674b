#include "render/live/profile.h"

#include <inttypes.h>

enum {
    COLUMN = 12,
};

static double milliseconds(uint64_t nanoseconds)
{
    return (double)nanoseconds / 1e6;
}

void draw_profile(struct page *page, const struct profile *profile, size_t top)
{
    size_t count = profile->functions.count;

    page_begin_block(page);
    page_set_style(page, STYLE_HEADING);
    page_add(page, "       calls    total ms     self ms  function");
    page_set_style(page, STYLE_PLAIN);
    page_add(page, "\n");
    ARRAY_EACH (function, profile->functions.items, MIN(top, count)) {
        page_add_number(page, (*function)->calls, COLUMN);
        text_printf(page->out, " %*.3f %*.3f  ", COLUMN - 1, milliseconds((*function)->total),
                    COLUMN - 1, milliseconds((*function)->self));
        page_add_name(page, (*function)->name);
        page_add(page, "\n");
    }
    if (count > top)
        text_printf(page->out, "%*s  and %zu more\n", 3 * COLUMN, "", count - top);
}

void write_profile_json(struct json *json, const struct profile *profile, size_t top)
{
    json_begin_list(json, "functions");
    ARRAY_EACH (function, profile->functions.items, MIN(top, profile->functions.count)) {
        json_begin_object(json, NULL);
        json_string(json, "name", (*function)->name);
        json_string(json, "module", (*function)->module);
        json_unsigned(json, "calls", (*function)->calls);
        json_unsigned(json, "total_nanoseconds", (*function)->total);
        json_unsigned(json, "self_nanoseconds", (*function)->self);
        json_end_object(json);
    }
    json_end_list(json);
}

// The format has no way to quote a semicolon, which Rust's array types have.
static void add_stack(struct text *out, const struct stack_profile *stack)
{
    if (stack->caller) {
        add_stack(out, stack->caller);
        text_add_char(out, ';');
    }

    size_t start = out->length;
    text_add_printable(out, stack->function->name);
    for (size_t i = start; i < out->length; i++)
        if (out->data[i] == ';')
            out->data[i] = ',';
}

void write_folded_stacks(const struct stream *stream, const struct profile *profile)
{
    VECTOR_EACH (stack, &profile->stacks) {
        add_stack(stream->text, *stack);
        text_printf(stream->text, " %" PRIu64 "\n", (*stack)->self);
        if (!stream_flush(stream))
            return;
    }
}
