#include "report/json_writer.h"

#include "base/escape.h"

enum {
    // Past this, indenting would make output grow with the square of the nesting.
    MAX_INDENT_DEPTH = 32,
};

static void start_line(struct json *json, unsigned extra)
{
    size_t length = 1 + 2 * (size_t)MIN(json->depth, MAX_INDENT_DEPTH) + extra;

    text_reserve(json->out, length);

    char *line = json->out->data + json->out->length;
    memset(line, ' ', length);
    line[0] = '\n';
    text_truncate(json->out, json->out->length + length);
}

static void begin_value(struct json *json, const char *key)
{
    if (json->needs_comma)
        text_add_char(json->out, ',');
    if (key ? json->wants_break : json->depth > 0)
        start_line(json, key != NULL);
    else if (json->needs_comma)
        text_add_char(json->out, ' ');
    if (key) {
        text_add_char(json->out, '"');
        text_add(json->out, key);
        text_add(json->out, "\": ");
    }
    json->needs_comma = true;
    json->wants_break = false;
}

void json_begin_object(struct json *json, const char *key)
{
    json_literal(json, key, "{");
    json->needs_comma = false;
}

void json_end_object(struct json *json)
{
    text_add_char(json->out, '}');
    json->needs_comma = true;
    json->wants_break = false;
}

void json_begin_list(struct json *json, const char *key)
{
    json_literal(json, key, "[");
    json->needs_comma = false;
    json->depth++;
}

void json_end_list(struct json *json)
{
    json->depth--;
    if (json->needs_comma)
        start_line(json, 1);
    text_add_char(json->out, ']');
    json->needs_comma = true;
}

void json_break(struct json *json)
{
    json->wants_break = true;
}

void json_literal(struct json *json, const char *key, const char *literal)
{
    begin_value(json, key);
    text_add(json->out, literal);
}

void json_string(struct json *json, const char *key, const char *value)
{
    begin_value(json, key);
    text_add_json(json->out, value);
}

void json_unsigned(struct json *json, const char *key, uint64_t value)
{
    json_literal(json, key, value == UINT64_MAX ? "null" : "");
    if (value != UINT64_MAX)
        text_add_unsigned(json->out, value);
}

void json_signed(struct json *json, const char *key, int64_t value)
{
    json_literal(json, key, value == INT64_MIN ? "null" : "");
    if (value != INT64_MIN)
        text_add_signed(json->out, value);
}

void json_boolean(struct json *json, const char *key, bool value)
{
    json_literal(json, key, value ? "true" : "false");
}

void json_strings(struct json *json, const char *key, const char *const *values, size_t count)
{
    json_literal(json, key, "[");
    for (size_t i = 0; i < count; i++) {
        text_add(json->out, i ? ", " : "");
        text_add_json(json->out, values[i]);
    }
    text_add_char(json->out, ']');
}

void json_optional_string(struct json *json, const char *key, const char *value)
{
    if (value)
        json_string(json, key, value);
}

void json_flag(struct json *json, const char *key, bool value)
{
    if (value)
        json_boolean(json, key, true);
}
