#include "base/escape.h"

enum {
    INVALID_CHARACTER = 0x110000,
};

struct character {
    uint32_t code;
    size_t length;
};

static struct character decode_utf8(const char *string)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)string;
    const struct character invalid = {INVALID_CHARACTER, 1};

    if (bytes[0] < 0x80)
        return (struct character){bytes[0], 1};
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
        return invalid;

    size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    uint32_t code = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return invalid;
        code = code << 6 | (bytes[i] & 0x3fU);
    }
    if (code < smallest[length] || code >= INVALID_CHARACTER || (code >= 0xd800 && code < 0xe000))
        return invalid;
    return (struct character){code, length};
}

static bool is_unprintable(uint32_t code)
{
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069) || code == 0xfffe || code == 0xffff ||
           code == INVALID_CHARACTER;
}

// Tests 8 bytes at once. A byte's top bit ends up set if it is below a space, above '~', or equal
// to a quote or a backslash.
static bool is_plain_word(const char *string)
{
    const uint64_t ones = UINT64_C(0x0101010101010101);
    uint64_t word;

    memcpy(&word, string, sizeof word);
    return !((word | (word - ones * ' ') | (word + ones) | ((word ^ ones * '"') - ones) |
              ((word ^ ones * '\\') - ones)) &
             ones << 7);
}

// Copies the leading run of ASCII that no format escapes, and returns what is left.
static const char *add_plain_run(struct text *text, const char *string, const char *limit)
{
    const char *end = string;

    while (limit - end >= 8 && is_plain_word(end))
        end += 8;
    while (*end >= 0x20 && *end < 0x7f && *end != '"' && *end != '\\')
        end++;
    text_add_span(text, string, (size_t)(end - string));
    return end;
}

void text_add_printable(struct text *text, const char *string)
{
    for (const char *end = string + strlen(string); *(string = add_plain_run(text, string, end));) {
        struct character character = decode_utf8(string);

        if (!is_unprintable(character.code))
            text_add_span(text, string, character.length);
        else
            for (size_t i = 0; i < character.length; i++)
                text_printf(text, "\\x%02x", (unsigned char)string[i]);
        string += character.length;
    }
}

void text_add_json(struct text *text, const char *string)
{
    if (!string) {
        text_add(text, "null");
        return;
    }
    text_add_char(text, '"');
    for (const char *end = string + strlen(string); *(string = add_plain_run(text, string, end));) {
        struct character character = decode_utf8(string);

        if (character.code == '"' || character.code == '\\')
            text_printf(text, "\\%c", *string);
        else if (character.code == INVALID_CHARACTER)
            text_add(text, "\\ufffd");
        else if (is_unprintable(character.code))
            text_printf(text, "\\u%04x", character.code);
        else
            text_add_span(text, string, character.length);
        string += character.length;
    }
    text_add_char(text, '"');
}

void text_add_markup(struct text *text, const char *string)
{
    SCOPED(text_free) struct text printable = {0};

    text_add_printable(&printable, string);
    for (const char *next = text_string(&printable); *next; next++) {
        if (*next == '<')
            text_add(text, "&lt;");
        else if (*next == '>')
            text_add(text, "&gt;");
        else if (*next == '&')
            text_add(text, "&amp;");
        else if (*next == '"' || *next == '\'')
            text_printf(text, "&#%d;", *next);
        else
            text_add_char(text, *next);
    }
}

void text_add_valid_utf8(struct text *text, const char *string)
{
    for (struct character character; *string; string += character.length) {
        character = decode_utf8(string);
        if (character.code == INVALID_CHARACTER)
            text_add(text, "\xef\xbf\xbd");
        else
            text_add_span(text, string, character.length);
    }
}

// GitHub reads `@name` as a mention even behind a backslash, so an invisible joiner parts the two.
void text_add_markdown(struct text *text, const char *string)
{
    SCOPED(text_free) struct text printable = {0};

    text_add_printable(&printable, string);
    for (const char *next = text_string(&printable); *next; next++) {
        if (*next == '<' || *next == '>' || *next == '&')
            text_add(text, *next == '<' ? "&lt;" : *next == '>' ? "&gt;" : "&amp;");
        else if (*next == '@')
            text_add(text, "@&#8288;");
        else
            text_printf(text, "%s%c", strchr("\\`*_[]|~#!$", *next) ? "\\" : "", *next);
    }
}
