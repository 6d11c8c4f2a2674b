// A growing string. A zeroed text is empty and ready for use.
#pragma once

#include "base/memory.h"

#include <stdarg.h>
#include <string.h>

struct text {
    char *data; // ends in a NUL once anything has been added
    size_t length, capacity;
};

void text_reserve(struct text *text, size_t extra);
void text_free(struct text *text);

// Hands the string over; the caller frees it.
char *text_take(struct text *text);

static inline void text_add_span(struct text *text, const char *start, size_t length)
{
    if (length >= text->capacity - text->length)
        text_reserve(text, length);
    memcpy(text->data + text->length, start, length);
    text->length += length;
    text->data[text->length] = '\0';
}

static inline void text_add(struct text *text, const char *string)
{
    text_add_span(text, string, strlen(string));
}

static inline void text_add_char(struct text *text, char character)
{
    text_add_span(text, &character, 1);
}

static inline const char *text_string(const struct text *text)
{
    return text->data ? text->data : "";
}

static inline char text_last(const struct text *text)
{
    return (char)(text->length ? text->data[text->length - 1] : 0);
}

static inline void text_truncate(struct text *text, size_t length)
{
    text->length = length;
    if (text->data)
        text->data[length] = '\0';
}

void text_add_unsigned(struct text *text, uint64_t number);
void text_add_signed(struct text *text, int64_t number);
void text_add_hex_bytes(struct text *text, struct bytes bytes);
void text_insert(struct text *text, size_t position, const char *string);
void text_printf(struct text *text, const char *format, ...) PRINTF_LIKE(2);
void text_vprintf(struct text *text, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

// The caller frees the result.
char *xasprintf(const char *format, ...) PRINTF_LIKE(1);

static inline bool strings_equal(const char *a, const char *b)
{
    return a == b || (a && b && strcmp(a, b) == 0);
}

static inline bool starts_with(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

// What follows `prefix` in `string`, or NULL if it does not start so.
static inline const char *after_prefix(const char *string, const char *prefix)
{
    return starts_with(string, prefix) ? string + strlen(prefix) : NULL;
}

bool ends_with(const char *string, const char *suffix);

static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

// Typing mistakes between two strings, letter case aside. Stops counting above `limit`.
size_t edit_distance(const char *a, const char *b, size_t limit);
