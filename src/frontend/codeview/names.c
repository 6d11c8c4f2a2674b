#include "frontend/codeview/names.h"

#include "model/name.h"
#include "model/spelling.h"

static const char digits[] = "0123456789";

static const char *const replacements[][2] = {
    {"`anonymous namespace'", ANONYMOUS_NAMESPACE},
    {"`anonymous-namespace'", ANONYMOUS_NAMESPACE},
    {"__int64", "long long"},
    {"__cdecl", ""}, // the usual calling convention; the others make different types
    {"__ptr64", ""},
    {"__unnamed", UNNAMED_TAG},
};

bool is_unnamed(const char *name)
{
    return !*name || ends_with(name, UNNAMED_TAG) || ends_with(name, "<anonymous-tag>") ||
           strings_equal(name, "__unnamed") || ends_with(name, "::__unnamed");
}

// Steps over the number of a block in a function, "::__l2" or "::`2'", or returns NULL.
static const char *after_block_number(const char *at)
{
    const char *number = starts_with(at, "::__l") ? at + 5 : after_prefix(at, "::`");
    size_t length = number ? strspn(number, digits) : 0;

    if (length == 0)
        return NULL;
    number += length + (number[length] == '\'');
    return starts_with(number, "::") ? number : NULL;
}

static const char *replace_word(struct text *text, const char *at)
{
    for (size_t i = 0; i < ARRAY_LENGTH(replacements); i++) {
        const char *rest = after_prefix(at, replacements[i][0]);

        if (rest && !is_name_character(*rest)) {
            text_add(text, replacements[i][1]);
            return rest;
        }
    }
    return NULL;
}

static void translate(struct text *text, const char *name)
{
    size_t open_quotes = 0; // a function as a scope is written `f'

    for (const char *at = name, *rest; *at; at = rest) {
        bool starts_word = at == name || !is_name_character(at[-1]);

        if (*at == ':' && (rest = after_block_number(at))) {
            text_add(text, text_last(text) == ')' ? "" : "()");
            continue;
        }
        if ((*at == '`' || *at == '_') && starts_word && (rest = replace_word(text, at)))
            continue;
        rest = at + 1;
        if (*at == '`')
            open_quotes++;
        else if (*at == '\'' && open_quotes)
            open_quotes--;
        else
            text_add_char(text, *at);
    }
}

void text_add_codeview_name(struct text *text, const char *name, bool is_in_function)
{
    SCOPED(text_free) struct text translated = {0};
    struct span scope;

    if (!name[strcspn(name, "<`:_ ")]) {
        text_add(text, name);
        return;
    }
    translate(&translated, name);
    if (is_in_function && !strstr(text_string(&translated), "()::")) {
        name_last_part(span_of(text_string(&translated)), &scope);
        if (scope.length)
            text_insert(&translated, scope.length, "()");
    }
    text_add_canonical(text, text_string(&translated));
}
