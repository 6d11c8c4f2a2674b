#include "base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

void text_reserve(struct text *text, size_t extra)
{
    size_t needed = text->length + extra + 1;

    if (needed <= text->capacity)
        return;
    text->capacity = MAX(needed, 2 * text->capacity + 120);
    text->data = xreallocarray(text->data, text->capacity, 1);
    text->data[text->length] = '\0';
}

void text_free(struct text *text)
{
    free(text->data);
    *text = (struct text){0};
}

char *text_take(struct text *text)
{
    char *string = text->data ? text->data : xstrdup("");
    *text = (struct text){0};
    return string;
}

void text_add_unsigned(struct text *text, uint64_t number)
{
    char digits[20];
    size_t start = sizeof digits;

    do {
        digits[--start] = (char)('0' + number % 10);
        number /= 10;
    } while (number);
    text_add_span(text, digits + start, sizeof digits - start);
}

void text_add_signed(struct text *text, int64_t number)
{
    if (number < 0)
        text_add_char(text, '-');
    text_add_unsigned(text, number < 0 ? 0 - (uint64_t)number : (uint64_t)number);
}

void text_add_hex_bytes(struct text *text, struct bytes bytes)
{
    for (uint64_t i = 0; i < bytes.size; i++)
        text_printf(text, "%02x", bytes.data[i]);
}

void text_insert(struct text *text, size_t position, const char *string)
{
    size_t length = strlen(string);

    text_reserve(text, length);
    memmove(text->data + position + length, text->data + position, text->length - position + 1);
    for (size_t i = 0; i < length; i++)
        text->data[position + i] = string[i];
    text->length += length;
}

void text_vprintf(struct text *text, const char *format, va_list arguments)
{
    va_list again;

    va_copy(again, arguments);
    text_reserve(text, 0);
    size_t room = text->capacity - text->length;
    int length = vsnprintf(text->data + text->length, room, format, arguments);
    if (length > 0 && (size_t)length >= room) {
        text_reserve(text, (size_t)length);
        length = vsnprintf(text->data + text->length, (size_t)length + 1, format, again);
    }
    va_end(again);
    text_truncate(text, text->length + (size_t)MAX(length, 0));
}

void text_printf(struct text *text, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    text_vprintf(text, format, arguments);
    va_end(arguments);
}

char *xasprintf(const char *format, ...)
{
    struct text text = {0};
    va_list arguments;

    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    return text_take(&text);
}

bool ends_with(const char *string, const char *suffix)
{
    size_t length = strlen(string);
    size_t suffix_length = strlen(suffix);

    return length >= suffix_length && strcmp(string + length - suffix_length, suffix) == 0;
}

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

// Branches on the first mismatch. The limit is small, so the search is too.
size_t edit_distance(const char *a, const char *b, size_t limit)
{
    while (*a && same_letter(*a, *b)) {
        a++;
        b++;
    }
    if (!*a || !*b)
        return strnlen(*a ? a : b, limit + 1);
    if (limit == 0)
        return 1;

    size_t best = edit_distance(a + 1, b + 1, limit - 1);
    size_t dropped = edit_distance(a + 1, b, limit - 1);
    size_t added = edit_distance(a, b + 1, limit - 1);
    best = MIN(best, MIN(dropped, added));
    if (same_letter(a[0], b[1]) && same_letter(a[1], b[0])) {
        size_t swapped = edit_distance(a + 2, b + 2, limit - 1);
        best = MIN(best, swapped);
    }
    return best + 1;
}
