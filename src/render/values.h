// An object's members, on one line or as JSON.
#pragma once

#include "live/values/value.h"
#include "report/json_writer.h"

// {age=17, name="Ann", tags=[1, 2, ...]}
void text_add_value(struct text *text, const struct value *value);
void write_value(struct json *json, const char *key, const struct value *value);
