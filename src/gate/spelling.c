#include "gate/spelling.h"

#include "base/escape.h"
#include "base/hash.h"
#include "model/name.h"
#include "model/spelling.h"

// What gcc calls the struct behind va_list in C++. clang has only the last word.
#define GCC_VA_LIST_PREFIX "typedef __va_list_tag "

static bool is_plain(const char *text)
{
    for (const char *at = text; *at; at++)
        if ((unsigned char)*at >= 0x80 || *at == '@')
            return false;
    return !strstr(text, GCC_VA_LIST_PREFIX);
}

const char *comparable_text(const char *text, struct arena *arena)
{
    SCOPED(text_free) struct text valid = {0};
    SCOPED(text_free) struct text plain = {0};

    if (!text || is_plain(text))
        return text;
    text_add_valid_utf8(&valid, text);
    for (const char *at = text_string(&valid); *at;) {
        if (starts_with(at, GCC_VA_LIST_PREFIX))
            at += strlen(GCC_VA_LIST_PREFIX);
        else if (*at == ' ' && text_last(&plain) == '@')
            at++;
        else
            text_add_char(&plain, *at++);
    }
    // An early snapshot has gcc's name of a C++ module in a type's name, as in Cat@zoo.
    if (strchr(text_string(&plain), '@')) {
        text_truncate(&valid, 0);
        text_add_canonical(&valid, text_string(&plain));
        return arena_strdup(arena, text_string(&valid));
    }
    return arena_strdup(arena, text_string(&plain));
}

uint64_t hash_comparable(const char *text)
{
    SCOPED(arena_free) struct arena arena = {0};

    return hash_string(comparable_text(text, &arena));
}

uint64_t hash_portable(const char *text)
{
    uint64_t hash = 1;
    bool follows_integer = false;

    for (const char *at = text; at && *at;) {
        struct span word = {at, 1};

        while (is_name_character(*at) && is_name_character(at[word.length]))
            word.length++;
        at += word.length;
        if (span_is(word, " "))
            continue;

        bool is_integer = span_is(word, "int") || span_is(word, "long");
        if (!is_integer || !follows_integer)
            hash = hash_mix(hash, is_integer ? 0 : hash_span(word.start, word.length));
        follows_integer = is_integer;
    }
    return hash;
}
