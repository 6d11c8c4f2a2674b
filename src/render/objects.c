#include "render/objects.h"

#include "render/calls.h"
#include "render/report_page.h"

#include <inttypes.h>

enum {
    COLUMN = 12,
    MAX_CHARTS = 200,
    MAX_ADDRESSES = 3,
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

// "Node at 0x10", or "900 of Node, at 0x10, 0x30, 0x50 and 897 more"
static void add_leaked(struct text *text, const struct leak_group *group)
{
    size_t count = group->objects.count;

    if (count > 1)
        text_printf(text, "%zu of ", count);
    text_add_printable(text, group->objects.items[0]->class->name);
    text_add(text, count > 1 ? ", at" : " at");
    for (size_t i = 0; i < MIN(count, MAX_ADDRESSES); i++)
        text_printf(text, "%s 0x%" PRIx64, i ? "," : "", group->objects.items[i]->address);
    if (count > MAX_ADDRESSES)
        text_printf(text, " and %zu more", count - MAX_ADDRESSES);
}

static void draw_warning(struct page *page, const char *what)
{
    page_begin_block(page);
    page_set_style(page, STYLE_WARNING);
    page_add(page, what);
    page_set_style(page, STYLE_PLAIN);
}

static void draw_leaks(struct page *page, const struct object_tracker *tracker, size_t top)
{
    size_t count = tracker->leak_groups.count;

    ARRAY_EACH (each, tracker->leak_groups.items, MIN(top, count)) {
        const struct leak_group *group = *each;

        draw_warning(page, "leaked: ");
        add_leaked(page->out, group);
        page_add(page, group->objects.count > 1 ? "\n  calls on them all: " : "\n  calls: ");
        page_add(page, group->calls.count ? "" : "none");
        add_calls(page->out, &group->calls);
        page_add(page, "\n");
        draw_stack(page, "constructed in", group->objects.items[0]->construction);
    }
    if (count > top) {
        page_begin_block(page);
        text_printf(page->out, "and leaks from %zu more stack%s\n", count - top,
                    plural(count - top));
    }
}

static void draw_late_calls(struct page *page, const struct object_tracker *tracker)
{
    VECTOR_EACH (each, &tracker->late_groups) {
        const struct late_group *group = *each;
        AUTO(free)
        char *heading = xasprintf("%" PRIu64 " call%s in", group->calls, plural(group->calls));

        draw_warning(page, "called after its destruction: ");
        page_add_name(page, group->first->class->name);
        text_printf(page->out, " at 0x%" PRIx64, group->first->address);
        if (group->objects > 1)
            text_printf(page->out, " and %" PRIu64 " more", group->objects - 1);
        page_add(page, "\n");
        draw_stack(page, heading, group->first->call);
        draw_stack(page, "constructed in", group->first->construction);
    }
}

void draw_objects(struct page *page, const struct object_tracker *tracker, size_t top)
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
    draw_leaks(page, tracker, top);
    draw_late_calls(page, tracker);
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

static void write_leak_groups(struct json *json, const struct object_tracker *tracker, size_t top)
{
    json_begin_list(json, "leak_groups");
    ARRAY_EACH (group, tracker->leak_groups.items, MIN(top, tracker->leak_groups.count)) {
        const struct traced_object *first = (*group)->objects.items[0];

        begin_object(json, first->class, first->address);
        json_unsigned(json, "count", (*group)->objects.count);
        write_calls(json, &(*group)->calls);
        write_stack(json, "construction", first->construction);
        json_end_object(json);
    }
    json_end_list(json);
}

void write_objects_json(struct json *json, const struct object_tracker *tracker, size_t top)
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
        if ((*class)->unsettled)
            json_unsigned(json, "unsettled", (*class)->unsettled);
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
    write_leak_groups(json, tracker, top);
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

// Stacks read best as they do in a terminal. It empties the page.
static void add_section(struct text *out, const char *heading, struct page *page)
{
    if (page->out->length == 0)
        return;
    report_page_add(out, "h2", heading);
    text_add(out, "<pre style=\"overflow-x: auto\">");
    for (char *rest = page->out->data, *line; (line = strsep(&rest, "\n")) && rest;) {
        text_add_markup(out, line);
        text_add(out, "\n");
    }
    text_add(out, "</pre>");
    text_truncate(page->out, 0);
    page->has_block = false;
}

void write_trace_html(struct text *out, const char *path, const struct object_tracker *tracker,
                      const struct history *history, size_t top)
{
    static const char *const headings[] = {"Class", "Constructed", "Destructed",
                                           "Live",  "Calls",       NULL};
    AUTO(free) char *title = xasprintf("Counters and objects in %s", path);
    SCOPED(text_free) struct text calls = {0};
    SCOPED(text_free) struct text stacks = {0};
    struct page page = {.out = &stacks};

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
    draw_leaks(&page, tracker, top);
    add_section(out, "Leaks, by the stack that constructed them", &page);
    draw_late_calls(&page, tracker);
    add_section(out, "Calls after destruction", &page);
    report_page_end(out);
}
