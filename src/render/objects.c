#include "render/objects.h"

#include "render/calls.h"
#include "render/report_page.h"

#include <inttypes.h>

enum {
    COLUMN = 12,
    MAX_CHARTS = 200,
};

// Constructed, destructed and live.
static void count_class(const struct traced_class *class, uint64_t numbers[3])
{
    numbers[0] = (uint64_t) class->constructed;
    numbers[1] = class->shows_destruction ? (uint64_t) class->destructed : UNKNOWN;
    numbers[2] = traced_class_live(class);
}

// "AddRef 12, Release 10"
static void add_calls(struct text *text, const method_counts *calls)
{
    VECTOR_EACH (method, calls) {
        text_add(text, method == calls->items ? "" : ", ");
        text_add_printable(text, method->name);
        text_printf(text, " %" PRIu64, method->count);
    }
}

static void draw_stack(struct page *page, const char *heading, const struct stack_frame *frame)
{
    text_printf(page->out, "  %s:\n", heading);
    for (; frame; frame = frame->caller) {
        page_add(page, "    ");
        text_add_call(page->out, frame->function, frame->site);
        page_add(page, "\n");
    }
}

static void draw_object_heading(struct page *page, const char *what,
                                const struct traced_class *class, uint64_t address)
{
    page_begin_block(page);
    page_set_style(page, STYLE_WARNING);
    page_add(page, what);
    page_set_style(page, STYLE_PLAIN);
    page_add_name(page, class->name);
    text_printf(page->out, " at 0x%" PRIx64 "\n", address);
}

void draw_objects(struct page *page, const struct object_tracker *tracker)
{
    page_begin_block(page);
    page_add(page, " constructed  destructed        live  class, and calls\n");
    VECTOR_EACH (class, &tracker->classes.all) {
        uint64_t numbers[3];

        if (!(*class)->is_listed)
            continue;
        count_class(*class, numbers);
        ARRAY_EACH (number, numbers, ARRAY_LENGTH(numbers))
            page_add_number(page, *number, COLUMN);
        page_add(page, "  ");
        page_add_name(page, (*class)->name);
        page_add(page, (*class)->calls.count ? ": " : "");
        add_calls(page->out, &(*class)->calls);
        page_add(page, "\n");
    }
    VECTOR_EACH (object, &tracker->objects) {
        draw_object_heading(page, "leaked: ", (*object)->class, (*object)->address);
        page_add(page, (*object)->calls.count ? "  calls: " : "  calls: none");
        add_calls(page->out, &(*object)->calls);
        page_add(page, "\n");
        draw_stack(page, "constructed in", (*object)->construction);
    }
    VECTOR_EACH (late, &tracker->late_calls) {
        AUTO(free)
        char *heading = xasprintf("%" PRIu64 " call%s in", (*late)->count, plural((*late)->count));

        draw_object_heading(page, "called after its destruction: ", (*late)->class,
                            (*late)->address);
        draw_stack(page, heading, (*late)->call);
        draw_stack(page, "constructed in", (*late)->construction);
    }
}

void draw_counters(struct page *page, const struct history *history)
{
    SCOPED_VECTOR(unsigned) widths = {0};

    page_begin_block(page);
    page_add(page, "   seconds");
    VECTOR_EACH (series, &history->series) {
        size_t start = page->out->length;

        page_add(page, "  ");
        page_add_name(page, (*series)->name);
        while (page->out->length - start < COLUMN)
            text_insert(page->out, start, " ");
        VECTOR_PUSH(&widths, (unsigned)(page->out->length - start - 1));
    }
    for (size_t moment = 0; moment < history->seconds.count; moment++) {
        text_printf(page->out, "\n%10.3f", history->seconds.items[moment]);
        for (size_t i = 0; i < widths.count; i++) {
            page_add(page, " ");
            page_add_signed(page, history->series.items[i]->values.items[moment], widths.items[i]);
        }
    }
    page_add(page, "\n");
}

// The names come from an input, so they cannot be given to the writer as keys.
static void write_calls(struct json *json, const method_counts *calls)
{
    SCOPED(text_free) struct text text = {0};

    text_add(&text, "{");
    VECTOR_EACH (method, calls) {
        text_add(&text, method == calls->items ? "" : ", ");
        text_add_json(&text, method->name);
        text_printf(&text, ": %" PRIu64, method->count);
    }
    text_add(&text, "}");
    json_literal(json, "calls", text.data);
}

static void write_stack(struct json *json, const char *key, const struct stack_frame *frame)
{
    json_begin_list(json, key);
    for (; frame; frame = frame->caller) {
        json_begin_object(json, NULL);
        json_string(json, "function", frame->function->text);
        json_string(json, "caller", frame->site->text);
        json_end_object(json);
    }
    json_end_list(json);
}

static void begin_object(struct json *json, const struct traced_class *class, uint64_t address)
{
    AUTO(free) char *text = xasprintf("0x%" PRIx64, address);

    json_begin_object(json, NULL);
    json_string(json, "class", class->name);
    json_string(json, "address", text);
}

void write_objects_json(struct json *json, const struct object_tracker *tracker)
{
    json_begin_list(json, "classes");
    VECTOR_EACH (class, &tracker->classes.all) {
        uint64_t numbers[3];

        if (!(*class)->is_listed)
            continue;
        count_class(*class, numbers);
        json_begin_object(json, NULL);
        json_string(json, "name", (*class)->name);
        json_unsigned(json, "constructed", numbers[0]);
        json_unsigned(json, "destructed", numbers[1]);
        json_unsigned(json, "live", numbers[2]);
        write_calls(json, &(*class)->calls);
        json_flag(json, "only_totals", (*class)->lacks_this);
        json_end_object(json);
    }
    json_end_list(json);
    json_begin_list(json, "leaks");
    VECTOR_EACH (object, &tracker->objects) {
        begin_object(json, (*object)->class, (*object)->address);
        json_unsigned(json, "pid", (*object)->process->pid);
        write_calls(json, &(*object)->calls);
        write_stack(json, "construction", (*object)->construction);
        json_end_object(json);
    }
    json_end_list(json);
    json_begin_list(json, "late_calls");
    VECTOR_EACH (late, &tracker->late_calls) {
        begin_object(json, (*late)->class, (*late)->address);
        json_unsigned(json, "count", (*late)->count);
        write_stack(json, "stack", (*late)->call);
        write_stack(json, "construction", (*late)->construction);
        json_end_object(json);
    }
    json_end_list(json);
}

void write_trace_html(struct text *out, const char *path, const struct object_tracker *tracker,
                      const struct history *history)
{
    static const char *const headings[] = {"Class", "Constructed", "Destructed",
                                           "Live",  "Calls",       NULL};
    AUTO(free) char *title = xasprintf("Counters and objects in %s", path);
    SCOPED(text_free) struct text calls = {0};

    report_page_begin(out, title);
    report_page_add_charts(out, history, MAX_CHARTS);
    report_page_begin_table(out, headings);
    VECTOR_EACH (class, &tracker->classes.all) {
        uint64_t numbers[3];

        if (!(*class)->is_listed)
            continue;
        count_class(*class, numbers);
        text_add(out, "\n<tr>");
        report_page_add(out, "td", (*class)->name);
        ARRAY_EACH (number, numbers, ARRAY_LENGTH(numbers))
            report_page_add_number(out, "", *number);
        text_truncate(&calls, 0);
        add_calls(&calls, &(*class)->calls);
        report_page_add(out, "td", text_string(&calls));
        text_add(out, "</tr>");
    }
    text_add(out, "</table>");
    report_page_end(out);
}
