#include "render/changes.h"

#include "gate/causes.h"
#include "render/findings.h"

#include <inttypes.h>

enum {
    MAX_CHANGES_SUMMARIZED = 12,
};

static const char *status_of(const struct type_change *type)
{
    return !type->before ? "added" : !type->after ? "removed" : "changed";
}

static const struct report *report_of(const struct type_change *type)
{
    return type->after ? type->after : type->before;
}

static void text_add_heading(struct text *text, const struct diff *diff,
                             const struct type_change *type)
{
    text_printf(text, "%s %s", status_of(type), report_of(type)->name);
    if (diff->has_several_targets)
        text_printf(text, " (%s)", report_of(type)->target);
}

void draw_diff(struct page *page, const struct diff *diff)
{
    SCOPED(text_free) struct text line = {0};

    VECTOR_EACH (type, &diff->types) {
        text_truncate(&line, 0);
        text_add_heading(&line, diff, type);
        page_set_style(page, STYLE_HEADING);
        page_add_name(page, line.data);
        page_set_style(page, STYLE_PLAIN);
        if (!type->comparison.count) {
            page_add(page, ", size ");
            page_add_number(page, report_of(type)->size, 0);
        }
        page_add(page, "\n");
        ARRAY_EACH (change, type->comparison.changes, type->comparison.count) {
            text_truncate(&line, 0);
            text_add_change(&line, change);
            page_add(page, "  ");
            page_add_name(page, line.data);
            page_add(page, "\n");
        }
    }
}

void write_diff(struct json *json, const struct diff *diff)
{
    json_begin_object(json, NULL);
    json_string(json, "format", "layoutdump-diff");
    json_unsigned(json, "compared", diff->compared);
    json_begin_list(json, "types");
    VECTOR_EACH (type, &diff->types) {
        json_begin_object(json, NULL);
        json_string(json, "name", report_of(type)->name);
        json_string(json, "status", status_of(type));
        json_unsigned(json, "old_size", type->before ? type->before->size : UNKNOWN);
        json_unsigned(json, "new_size", type->after ? type->after->size : UNKNOWN);
        json_string(json, "target", report_of(type)->target);
        json_string(json, "file", type->path);
        json_unsigned(json, "line", type->line ? type->line : UNKNOWN);
        if (type->cause)
            json_string(json, "caused_by", type->cause->after->name);
        json_begin_list(json, "changes");
        ARRAY_EACH (change, type->comparison.changes, type->comparison.count) {
            json_begin_object(json, NULL);
            json_string(json, "subject", change->subject);
            json_string(json, "name", change->name);
            json_string(json, "kind", change_kind_name(change->kind));
            json_string(json, "old", change->before);
            json_string(json, "new", change->after);
            json_end_object(json);
        }
        json_end_list(json);
        json_end_object(json);
    }
    json_end_list(json);
    json_end_object(json);
    text_add(json->out, "\n");
}

// The changes on one line. The first cause is always among them, however many moves it brings.
static void text_add_summary(struct text *text, const struct type_change *type)
{
    const struct comparison *comparison = &type->comparison;
    size_t shown = 0;

    if (!comparison->count && report_of(type)->size != UNKNOWN)
        text_printf(text, "size %" PRIu64, report_of(type)->size);
    ARRAY_EACH (change, comparison->changes, comparison->count) {
        if (shown >= MAX_CHANGES_SUMMARIZED && change != comparison->origin)
            continue;
        text_add(text, shown++ ? "; " : "");
        text_add_change(text, change);
    }
    if (shown < comparison->count)
        text_printf(text, "; and %zu more", comparison->count - shown);
    if (!type->followers.count)
        return;
    text_add(text, "; ");
    text_add_name_list(text, &type->followers);
    text_add(text, " changed with it");
}

void write_diff_github(struct text *out, const struct diff *diff, const char *failure)
{
    VECTOR_EACH (type, &diff->types) {
        SCOPED(text_free) struct text message = {0};

        if (type->cause)
            continue;
        text_add_heading(&message, diff, type);
        text_add(&message, ": ");
        text_add_summary(&message, type);
        // The line of a removed type is a line of the old source.
        write_annotation(out, "warning",
                         (struct position){type->path, type->after ? type->line : 0},
                         "layoutdump diff", message.data);
    }
    if (failure)
        write_annotation(out, "error", (struct position){0}, "layoutdump", failure);
}

static void add_markdown_row(struct text *out, const struct diff *diff,
                             const struct type_change *type)
{
    SCOPED(text_free) struct text cell = {0};

    text_add(out, "| ");
    add_markdown_position(out, (struct position){type->path, type->line});
    text_add(out, " | ");
    text_add_heading(&cell, diff, type);
    text_add_markdown(out, cell.data);
    text_add(out, " | ");
    text_truncate(&cell, 0);
    text_add_summary(&cell, type);
    text_add_markdown(out, text_string(&cell));
    text_add(out, " |\n");
}

void write_diff_markdown(struct text *out, const struct diff *diff, const char *failure)
{
    size_t start = out->length;
    size_t left_out = 0;

    text_printf(out, "### %s\n",
                failure             ? "Layout comparison incomplete"
                : diff->types.count ? "Layout changes"
                                    : "No layout changes");
    if (failure)
        text_printf(out, "\n**Error:** %s.\n", failure);
    if (diff->types.count)
        text_add(out, "\n| Where | Type | Changes |\n| --- | --- | --- |\n");
    VECTOR_EACH (type, &diff->types)
        if (!type->cause && out->length - start > MAX_MARKDOWN_SIZE)
            left_out++;
        else if (!type->cause)
            add_markdown_row(out, diff, type);
    if (left_out)
        text_printf(out, "\n%zu more did not fit here; --format text lists them all.\n", left_out);
    text_printf(out, "\n%zu type%s compared, %zu different\n", diff->compared,
                plural(diff->compared), diff->types.count);
}
