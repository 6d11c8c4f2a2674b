// Taking a qualified name apart, without copying it.
//
//   std::map<int, ns::Key>::node      parts: std, map<int, ns::Key>, node
//        ^^^ ^^^^^^^^^^^^             the second part's stem and its arguments
#pragma once

#include "base/byte_block.h"
#include "base/text.h"

struct span {
    const char *start;
    size_t length;
};

static inline struct span span_of(const char *string)
{
    return (struct span){string, strlen(string)};
}

static inline const char *span_end(struct span span)
{
    return span.start + span.length;
}

static inline struct span span_between(const char *start, const char *end)
{
    return (struct span){start, (size_t)(end - start)};
}

static inline bool spans_equal(struct span a, struct span b)
{
    return a.length == b.length && (a.length == 0 || memcmp(a.start, b.start, a.length) == 0);
}

// Inlined, the length and the comparison of a literal take a few instructions.
ALWAYS_INLINE bool span_is(struct span span, const char *string)
{
    return span.length == strlen(string) &&
           (!*string || memcmp(span.start, string, strlen(string)) == 0);
}

static inline bool span_starts_with(struct span span, const char *prefix)
{
    return span.length >= strlen(prefix) && memcmp(span.start, prefix, strlen(prefix)) == 0;
}

// What a character can be in a name. Names run to kilobytes, so these come from a table.
enum character_class {
    CHARACTER_OF_WORD = 1,
    CHARACTER_SPACE = 2,
    CHARACTER_OPENING = 4,
    CHARACTER_CLOSING = 8,
    CHARACTER_TRICKY = 16, // it can make the next bracket no bracket
};

extern const uint8_t character_classes[256];

static inline bool character_is(char character, unsigned classes)
{
    return character_classes[(unsigned char)character] & classes;
}

static inline bool is_name_character(char character)
{
    return character_is(character, CHARACTER_OF_WORD);
}

// The first character from `at` on that is no part of a word, or `end`.
static inline const char *name_word_end(const char *at, const char *end)
{
    while (end - at >= (ptrdiff_t)sizeof(byte_block)) {
        byte_block block = block_at(at);
        size_t length = first_mark(~((block >= 0x80) | ((block | 0x20) - 'a' < 26) |
                                     (block - '0' < 10) | (block == '_') | (block == '$')));

        at += length;
        if (length < sizeof block)
            return at;
    }
    while (at < end && is_name_character(*at))
        at++;
    return at;
}

// Steps over one character, or over a whole bracketed group, character literal or operator name.
const char *name_step(const char *at, const char *end);

// Each takes the first item off `*rest`, and returns false once there is none.
bool name_next_part(struct span *rest, struct span *part);
bool name_next_argument(struct span *rest, struct span *argument);

// The last part. `scope`, if given, receives what comes before its "::".
struct span name_last_part(struct span name, struct span *scope);

struct span part_stem(struct span part);

// What is between the angle brackets. The start is NULL for a part with no argument list.
struct span part_arguments(struct span part);

// The word that an unqualified name is indexed by: "map" for "map<int, int>", and "Rec" for Go's
// "main.Rec". It is found without decoding anything, so it can pick what to decode.
struct span name_keyword(const char *part);
