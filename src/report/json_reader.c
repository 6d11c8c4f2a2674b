#include "report/json_reader.h"

#include "base/text.h"
#include "model/type.h"

void json_refuse(struct json_reader *reader, const char *key)
{
    reader->bad_key = reader->bad_key ? reader->bad_key : key;
}

json_object *json_field(struct json_reader *reader, json_object *object, const char *key,
                        json_type type)
{
    json_object *value = NULL;

    if (json_object_object_get_ex(object, key, &value) && value &&
        !json_object_is_type(value, type)) {
        json_refuse(reader, key);
        return NULL;
    }
    return value;
}

void json_require(struct json_reader *reader, json_object *object, const char *key)
{
    if (!json_object_object_get_ex(object, key, NULL))
        json_refuse(reader, key);
}

const char *json_string_or(struct json_reader *reader, json_object *object, const char *key,
                           const char *otherwise)
{
    json_object *value = json_field(reader, object, key, json_type_string);

    return value ? arena_strdup(reader->arena, json_object_get_string(value)) : otherwise;
}

const char *json_needed_string(struct json_reader *reader, json_object *object, const char *key)
{
    const char *value = json_string_or(reader, object, key, NULL);

    if (!value)
        json_refuse(reader, key);
    return value ? value : "";
}

uint64_t json_number_or(struct json_reader *reader, json_object *object, const char *key,
                        uint64_t otherwise)
{
    json_object *value = json_field(reader, object, key, json_type_int);

    if (value && (uint64_t)json_object_get_int64(value) > 8 * MAX_TYPE_SIZE)
        json_refuse(reader, key);
    return value ? (uint64_t)json_object_get_int64(value) : otherwise;
}

int64_t json_signed_or(struct json_reader *reader, json_object *object, const char *key,
                       int64_t otherwise)
{
    json_object *value = json_field(reader, object, key, json_type_int);

    return value ? json_object_get_int64(value) : otherwise;
}

bool json_is_true(struct json_reader *reader, json_object *object, const char *key)
{
    return json_object_get_boolean(json_field(reader, object, key, json_type_boolean));
}

unsigned json_choice(struct json_reader *reader, json_object *object, const char *key,
                     const char *words, unsigned otherwise)
{
    const char *value = json_string_or(reader, object, key, NULL);

    for (unsigned index = 0; value && *words; index++) {
        size_t length = strcspn(words, " ");

        if (strlen(value) == length && starts_with(words, value))
            return index;
        words += length + (words[length] != '\0');
    }
    if (value)
        json_refuse(reader, key);
    return otherwise;
}

void *json_read_list(struct json_reader *reader, json_object *object, const char *key, size_t size,
                     json_element_reader *read, size_t *count)
{
    json_object *list = json_field(reader, object, key, json_type_array);

    *count = list ? json_object_array_length(list) : 0;

    char *elements = arena_alloc(reader->arena, *count * size);
    for (size_t i = 0; i < *count; i++)
        read(reader, json_object_array_get_idx(list, i), elements + i * size);
    return elements;
}

void json_read_string(struct json_reader *reader, json_object *value, void *element)
{
    bool is_string = json_object_is_type(value, json_type_string);

    *(const char **)element =
        is_string ? arena_strdup(reader->arena, json_object_get_string(value)) : "?";
}
