#include "render/values.h"

#include "base/escape.h"

void text_add_value(struct text *text, const struct value *value)
{
    bool is_array = value->form == VALUE_ARRAY;

    if (value->form == VALUE_TEXT) {
        text_add_json(text, value->text);
        text_add(text, value->is_cut ? "..." : "");
        return;
    }
    if (!is_array && value->form != VALUE_RECORD) {
        text_add_printable(text, value->text                 ? value->text
                                 : value->form == VALUE_NULL ? "null"
                                                             : "?");
        return;
    }
    text_add(text, is_array ? "[" : "{");
    ARRAY_EACH (part, value->items, value->item_count) {
        text_add(text, part == value->items ? "" : ", ");
        text_add_printable(text, is_array ? "" : part->name);
        text_add(text, is_array ? "" : "=");
        text_add_value(text, part);
    }
    text_add(text, !value->is_cut ? "" : value->item_count ? ", ..." : "...");
    text_add(text, is_array ? "]" : "}");
}

// Members' names come from an input, so they cannot be given to the writer as keys.
static void add_json(struct text *text, const struct value *value)
{
    bool is_array = value->form == VALUE_ARRAY;

    if (value->form == VALUE_LITERAL) {
        text_add(text, value->text);
    } else if (!is_array && value->form != VALUE_RECORD) {
        AUTO(free) char *cut = value->is_cut ? xasprintf("%s...", value->text) : NULL;

        text_add_json(text, cut ? cut : value->form == VALUE_NULL ? "0x0" : value->text);
    } else {
        text_add(text, is_array ? "[" : "{");
        ARRAY_EACH (part, value->items, value->item_count) {
            text_add(text, part == value->items ? "" : ", ");
            if (!is_array) {
                text_add_json(text, part->name);
                text_add(text, ": ");
            }
            add_json(text, part);
        }
        text_add(text, !value->is_cut ? "" : value->item_count ? ", " : "");
        text_add(text, !value->is_cut ? "" : is_array ? "\"...\"" : "\"...\": null");
        text_add(text, is_array ? "]" : "}");
    }
}

void write_value(struct json *json, const char *key, const struct value *value)
{
    SCOPED(text_free) struct text text = {0};

    add_json(&text, value);
    json_literal(json, key, text_string(&text));
}
