#include "render/census.h"

#include "render/values.h"

#include <inttypes.h>

enum {
    COLUMN = 12,
    USUAL_BLOCK_SIZES = 5,
};

char *describe_assertion(const struct assertion *assertion)
{
    const char *reason = assertion->broken ? assertion->reason : NULL;
    const char *caveat = assertion->is_partial ? "; only some instances may have been found" : "";

    if (!assertion->checked && assertion->is_partial)
        return xasprintf("%s: not tried, since no instance of %s was found", assertion->text,
                         assertion->type);
    if (!assertion->broken)
        return xasprintf("%s: holds for %s%" PRIu64 " instance%s of %s%s", assertion->text,
                         assertion->checked > 1 && !assertion->is_partial ? "all " : "",
                         assertion->checked, plural(assertion->checked), assertion->type, caveat);
    return xasprintf("%s: broken by %" PRIu64 " of %" PRIu64 " instance%s of %s%s%s%s",
                     assertion->text, assertion->broken, assertion->checked,
                     plural(assertion->checked), assertion->type, caveat, reason ? "; " : "",
                     reason ? reason : "");
}

char *describe_heap(const struct census *census)
{
    const struct heap_usage *usage = &census->result.usage;
    AUTO(free) char *allocator = census_allocator_name(census);

    if (usage->live_bytes == UNKNOWN)
        return xasprintf("heap: its live bytes are unknown under %s", allocator);
    return xasprintf("heap: %" PRIu64 " live bytes, of which %" PRIu64 " (%" PRIu64
                     "%%) are attributed to what was counted",
                     usage->live_bytes, usage->attributed_bytes,
                     usage->live_bytes ? usage->attributed_bytes * 100 / usage->live_bytes : 100);
}

char *describe_class(const struct census_row *row)
{
    return row->source ? xasprintf("%s (%s)", row->name, row->source) : xstrdup(row->name);
}

static void draw_heading(struct page *page, const char *heading)
{
    page_begin_block(page);
    page_set_style(page, STYLE_HEADING);
    page_add_name(page, heading);
    page_set_style(page, STYLE_PLAIN);
    page_add(page, "\n");
}

static void draw_line(struct page *page, const uint64_t *numbers, size_t count, const char *name)
{
    ARRAY_EACH (number, numbers, count)
        page_add_number(page, *number, COLUMN);
    page_add(page, "  ");
    page_add_name(page, name);
}

static void draw_classes(struct page *page, const census_rows *rows, size_t top)
{
    draw_heading(page, "   instances        size       bytes     padding     savings  class");
    ARRAY_EACH (row, rows->items, MIN(top, rows->count)) {
        AUTO(free) char *name = describe_class(row);

        draw_line(
            page,
            (uint64_t[]){row->instances, row->size, row->bytes, row->padding_bytes, row->savings},
            5, name);
        page_add(page, row->bound == BOUND_LOWER   ? " (at least)\n"
                       : row->bound == BOUND_UPPER ? " (at most)\n"
                                                   : "\n");
    }
    if (rows->count > top)
        text_printf(page->out, "%*s  and %zu more\n", 5 * COLUMN, "", rows->count - top);
}

static void draw_candidates(struct page *page, const struct census *census, size_t top)
{
    const census_rows *lists[] = {&census->rows, &census->unconfirmed};
    AUTO(free) census_rows rows = {0};

    ARRAY_EACH (list, lists, ARRAY_LENGTH(lists))
        VECTOR_EACH (row, *list)
            if (row->candidates || row->stack_candidates)
                VECTOR_PUSH(&rows, *row);
    if (rows.count)
        draw_heading(page, "   on stacks   elsewhere  candidates, which are not counted above");
    census_sort_candidates(&rows);
    ARRAY_EACH (row, rows.items, MIN(top, rows.count)) {
        draw_line(page, (uint64_t[]){row->stack_candidates, row->candidates}, 2, row->name);
        page_add(page, "\n");
    }
    if (rows.count > top)
        text_printf(page->out, "%*s  and %zu more\n", 2 * COLUMN, "", rows.count - top);
}

static void draw_heap(struct page *page, const struct census_view *view)
{
    const struct heap_usage *usage = &view->census->result.usage;
    AUTO(free) char *heading = describe_heap(view->census);
    size_t shown =
        MIN(view->top == SIZE_MAX ? USUAL_BLOCK_SIZES : view->top, usage->unattributed.count);
    uint64_t rest = usage->live_bytes - usage->attributed_bytes;

    draw_heading(page, heading);
    if (shown)
        page_add(page, "      blocks        size       bytes  that are not\n");
    ARRAY_EACH (group, usage->unattributed.items, shown) {
        uint64_t numbers[] = {group->blocks, group->block_size, group->blocks * group->block_size};

        ARRAY_EACH (number, numbers, ARRAY_LENGTH(numbers))
            page_add_number(page, *number, COLUMN);
        page_add(page, "\n");
        rest -= numbers[2];
    }
    if (rest) {
        size_t others = usage->unattributed.count - shown;

        page_add_number(page, rest, 3 * COLUMN);
        text_printf(page->out, "  in %zu other size%s\n", others, plural(others));
    }
}

static void draw_history(struct page *page, const struct history *history, size_t top)
{
    AUTO(free)
    char *heading = xasprintf(
        "       first        last      growth  class, in %zu sample%s over %.3g s",
        history->seconds.count, plural(history->seconds.count), *VECTOR_LAST(&history->seconds));

    draw_heading(page, heading);
    ARRAY_EACH (series, history->series.items, MIN(top, history->series.count)) {
        page_add_signed(page, (*series)->values.items[0], COLUMN);
        page_add_signed(page, *VECTOR_LAST(&(*series)->values), COLUMN);
        page_add_signed(page, (*series)->growth, COLUMN);
        draw_line(page, NULL, 0, (*series)->name);
        page_add(page, (*series)->keeps_growing ? " (keeps growing)\n" : "\n");
    }
}

static void draw_instance(struct page *page, struct census *census, struct instance instance,
                          const char *fault)
{
    SCOPED(arena_free) struct arena arena = {0};
    struct value value = census_value_of(census, instance, &arena);

    text_printf(page->out, "0x%" PRIx64 " ", instance.address);
    page_add_name(page, instance.class->name);
    page_add(page, " ");
    text_add_value(page->out, &value);
    page_add(page, fault ? ": " : "");
    page_add_name(page, fault ? fault : "");
    page_add(page, "\n");
}

void draw_census(struct page *page, const struct census_view *view)
{
    struct census *census = view->census;

    if (view->history)
        draw_history(page, view->history, view->top);
    draw_classes(page, &census->rows, view->top);
    draw_candidates(page, census, view->top);
    draw_heap(page, view);
    if (census->instances.count)
        page_begin_block(page);
    for (size_t i = 0; i < census->instances.count && stream_flush(&view->stream); i++)
        draw_instance(page, census, census->instances.items[i], NULL);
    VECTOR_EACH (assertion, &census->assertions) {
        AUTO(free) char *heading = describe_assertion(assertion);

        draw_heading(page, heading);
        VECTOR_EACH (violation, &census->violations)
            if (violation->assertion == assertion && stream_flush(&view->stream))
                draw_instance(page, census, violation->instance, violation->fault);
    }
}

static void write_folding(struct json *json, const struct class *class)
{
    AUTO(free) string_list others = {0};

    if (!class->folded_into)
        return;
    VECTOR_EACH (other, &class->folded_into->alternatives)
        if (*other != class)
            VECTOR_PUSH(&others, (*other)->name);
    json_strings(json, "not_told_apart_from", others.items, others.count);
}

static void write_heap(struct json *json, const struct heap_usage *usage)
{
    json_break(json);
    json_begin_object(json, "heap");
    json_unsigned(json, "live_bytes", usage->live_bytes);
    json_unsigned(json, "attributed_bytes", usage->attributed_bytes);
    json_begin_list(json, "unattributed");
    VECTOR_EACH (group, &usage->unattributed) {
        json_begin_object(json, NULL);
        json_unsigned(json, "block_size", group->block_size);
        json_unsigned(json, "blocks", group->blocks);
        json_end_object(json);
    }
    json_end_list(json);
    json_end_object(json);
}

static void write_rows(struct json *json, const char *key, const census_rows *rows, size_t top)
{
    json_begin_list(json, key);
    ARRAY_EACH (row, rows->items, MIN(top, rows->count)) {
        json_begin_object(json, NULL);
        json_string(json, "name", row->name);
        json_optional_string(json, "source", row->source);
        json_unsigned(json, "size", row->size);
        json_unsigned(json, "instances", row->instances);
        json_unsigned(json, "bytes", row->bytes);
        json_unsigned(json, "padding_bytes", row->padding_bytes);
        json_unsigned(json, "savings", row->savings);
        json_string(json, "bound", bound_name(row->bound));
        json_unsigned(json, "candidates", row->candidates + row->stack_candidates);
        json_unsigned(json, "on_stacks", row->stack_candidates);
        write_folding(json, row->class);
        json_end_object(json);
    }
    json_end_list(json);
}

static void write_instance(struct json *json, struct census *census, struct instance instance,
                           const char *fault)
{
    SCOPED(arena_free) struct arena arena = {0};
    struct value value = census_value_of(census, instance, &arena);

    json_begin_object(json, NULL);
    json_string(json, "class", instance.class->name);
    json_string(json, "address", arena_printf(&arena, "0x%" PRIx64, instance.address));
    write_value(json, "members", &value);
    json_optional_string(json, "fault", fault);
    json_end_object(json);
}

static void write_assertions(struct json *json, const struct census_view *view)
{
    json_begin_list(json, "assertions");
    VECTOR_EACH (assertion, &view->census->assertions) {
        json_begin_object(json, NULL);
        json_string(json, "type", assertion->type);
        json_string(json, "assert", assertion->text);
        json_optional_string(json, "reason", assertion->reason);
        json_unsigned(json, "checked", assertion->checked);
        json_unsigned(json, "broken", assertion->broken);
        json_boolean(json, "partial", assertion->is_partial);
        json_begin_list(json, "violations");
        VECTOR_EACH (violation, &view->census->violations)
            if (violation->assertion == assertion && stream_flush(&view->stream))
                write_instance(json, view->census, violation->instance, violation->fault);
        json_end_list(json);
        json_end_object(json);
    }
    json_end_list(json);
}

void write_history(struct json *json, const struct history *history, size_t top)
{
    SCOPED(text_free) struct text list = {0};

    VECTOR_EACH (seconds, &history->seconds)
        text_printf(&list, "%s%.6f", list.length ? ", " : "", *seconds);
    AUTO(free) char *seconds = xasprintf("[%s]", text_string(&list));
    json_literal(json, "seconds", seconds);
    json_begin_list(json, "series");
    ARRAY_EACH (series, history->series.items, MIN(top, history->series.count)) {
        text_truncate(&list, 0);
        VECTOR_EACH (value, &(*series)->values)
            text_printf(&list, "%s%" PRId64, list.length ? ", " : "[", *value);
        text_add(&list, "]");
        json_begin_object(json, NULL);
        json_string(json, "name", (*series)->name);
        json_signed(json, "growth", (*series)->growth);
        json_boolean(json, "keeps_growing", (*series)->keeps_growing);
        json_literal(json, "values", list.data);
        json_end_object(json);
    }
    json_end_list(json);
}

void write_census_json(const struct census_view *view)
{
    struct census *census = view->census;
    struct json json = {.out = view->stream.text};
    AUTO(free) char *allocator = census_allocator_name(census);

    json_begin_object(&json, NULL);
    json_string(&json, "allocator", census->result.heap_state == HEAP_FOREIGN ? "other" : "glibc");
    json_string(&json, "allocator_name", allocator);
    write_rows(&json, "classes", &census->rows, view->top);
    write_rows(&json, "only_candidates", &census->unconfirmed, view->top);
    write_heap(&json, &census->result.usage);
    json_unsigned(&json, "stacks_cut_short", census->result.unwinding.cut_short);
    if (census->request.wants_instances) {
        json_begin_list(&json, "objects");
        for (size_t i = 0; i < census->instances.count && stream_flush(&view->stream); i++)
            write_instance(&json, census, census->instances.items[i], NULL);
        json_end_list(&json);
    }
    write_assertions(&json, view);
    if (view->history)
        write_history(&json, view->history, view->top);
    json_end_object(&json);
    text_add(json.out, "\n");
}
