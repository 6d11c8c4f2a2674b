// Takes typed values out of parsed JSON.
//
// The reader remembers the first key that is missing or of the wrong type, so that a caller can
// read on and ask once at the end. Every function takes a NULL object as an empty one.
#pragma once

#include "base/arena.h"

#include <json-c/json.h>

struct json_reader {
    struct arena *arena; // receives the strings and lists
    const char *bad_key;
};

void json_refuse(struct json_reader *reader, const char *key);
void json_require(struct json_reader *reader, json_object *object, const char *key);

// NULL for a key that is absent or null.
json_object *json_field(struct json_reader *reader, json_object *object, const char *key,
                        json_type type);

const char *json_string_or(struct json_reader *reader, json_object *object, const char *key,
                           const char *otherwise);
const char *json_needed_string(struct json_reader *reader, json_object *object, const char *key);
uint64_t json_number_or(struct json_reader *reader, json_object *object, const char *key,
                        uint64_t otherwise);
int64_t json_signed_or(struct json_reader *reader, json_object *object, const char *key,
                       int64_t otherwise);
bool json_is_true(struct json_reader *reader, json_object *object, const char *key);

// The index of the key's value among the space-separated `words`.
unsigned json_choice(struct json_reader *reader, json_object *object, const char *key,
                     const char *words, unsigned otherwise);

typedef void json_element_reader(struct json_reader *reader, json_object *object, void *element);

// For a list of strings.
json_element_reader json_read_string;

void *json_read_list(struct json_reader *reader, json_object *object, const char *key, size_t size,
                     json_element_reader *read, size_t *count);

#define JSON_READ_LIST(reader, object, key, array, count, read) \
    ((array) = json_read_list(reader, object, key, sizeof *(array), read, &(count)))
