// Writes JSON into a text, piece by piece, and keeps track of commas and indentation.
//
// Objects are written on one line until json_break is called, and each element of a list starts a
// new line, so that a change to one row is a change to one line of a diff.
#pragma once

#include "base/text.h"

struct json {
    struct text *out;
    unsigned depth; // of the lists that are open
    bool needs_comma;
    bool wants_break;
    bool is_stable; // for snapshot/write.c: volatile keys are left out
};

// `key` is NULL for an element of a list, and for the document itself.
void json_begin_object(struct json *json, const char *key);
void json_end_object(struct json *json);
void json_begin_list(struct json *json, const char *key);
void json_end_list(struct json *json);
void json_break(struct json *json);

// NULL, UINT64_MAX and INT64_MIN stand for unknown, and are written as null.
void json_string(struct json *json, const char *key, const char *value);
void json_unsigned(struct json *json, const char *key, uint64_t value);
void json_signed(struct json *json, const char *key, int64_t value);
void json_boolean(struct json *json, const char *key, bool value);
void json_literal(struct json *json, const char *key, const char *literal);
void json_strings(struct json *json, const char *key, const char *const *values, size_t count);

// Writes nothing for NULL or false.
void json_optional_string(struct json *json, const char *key, const char *value);
void json_flag(struct json *json, const char *key, bool value);
