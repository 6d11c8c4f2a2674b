#include "render/changes.h"

static const char *status_of(const struct type_change *type)
{
    return !type->before ? "added" : !type->after ? "removed" : "changed";
}

static void draw_change(struct page *page, const struct change *change)
{
    text_printf(page->out, "  %s ", change->subject);
    if (change->name) {
        page_add_name(page, change->name);
        page_add(page, " ");
    }
    text_printf(page->out, "%s%s", change->kind, change->before && change->after ? ": " : " at ");
    page_add_name(page, change->before ? change->before : change->after);
    if (change->before && change->after) {
        page_add(page, " -> ");
        page_add_name(page, change->after);
    }
    page_add(page, "\n");
}

void draw_diff(struct page *page, const struct diff *diff)
{
    VECTOR_EACH (type, &diff->types) {
        const struct report *report = type->after ? type->after : type->before;

        page_set_style(page, STYLE_HEADING);
        text_printf(page->out, "%s ", status_of(type));
        page_add_name(page, report->name);
        page_set_style(page, STYLE_PLAIN);
        if (!type->count) {
            page_add(page, ", size ");
            page_add_number(page, report->size, 0);
        }
        page_add(page, "\n");
        ARRAY_EACH (change, type->changes, type->count)
            draw_change(page, change);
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
        json_string(json, "name", (type->after ? type->after : type->before)->name);
        json_string(json, "status", status_of(type));
        json_unsigned(json, "old_size", type->before ? type->before->size : UNKNOWN);
        json_unsigned(json, "new_size", type->after ? type->after->size : UNKNOWN);
        json_begin_list(json, "changes");
        ARRAY_EACH (change, type->changes, type->count) {
            json_begin_object(json, NULL);
            json_string(json, "subject", change->subject);
            json_string(json, "name", change->name);
            json_string(json, "kind", change->kind);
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
