#include "model/spelling.h"

#include "model/name.h"

#include <ctype.h>
#include <stdlib.h>

enum {
    MAX_NESTING_DEPTH = 256,
};

struct parser {
    const char *at, *end;
    struct text *out;
    struct span word; // the last that was peeked at
    unsigned depth;
};

// The keywords that may come in any order before a declarator.
struct specifiers {
    bool is_const, is_volatile, is_signed, is_unsigned, is_short, is_int, is_complex;
    unsigned longs;
};

static void parse_argument(struct parser *parser);

static inline char peek(struct parser *parser)
{
    while (character_is(*parser->at, CHARACTER_SPACE))
        parser->at++;
    return *parser->at;
}

static inline bool accept(struct parser *parser, const char *token)
{
    if (peek(parser) != *token || (token[1] && parser->at[1] != token[1]) ||
        (strlen(token) > 2 && !starts_with(parser->at, token)))
        return false;
    parser->at += strlen(token);
    return true;
}

static inline struct span peek_word(struct parser *parser)
{
    peek(parser);
    if (parser->word.start == parser->at)
        return parser->word;
    return parser->word = span_between(parser->at, name_word_end(parser->at, parser->end));
}

static bool accept_word(struct parser *parser, const char *word)
{
    if (peek(parser) != *word || !span_is(peek_word(parser), word))
        return false;
    parser->at += strlen(word);
    return true;
}

static void copy_until(struct parser *parser, const char *end)
{
    text_add_span(parser->out, parser->at, (size_t)(end - parser->at));
    parser->at = end;
}

static void skip_group(struct parser *parser)
{
    parser->at = name_step(parser->at, parser->end);
}

// Parses "a, b" and the closing bracket; the opening one has been read.
static void parse_list(struct parser *parser, char closing)
{
    while (peek(parser) && *parser->at != closing) {
        const char *before = parser->at;

        if (accept(parser, ","))
            text_add(parser->out, ", ");
        else
            parse_argument(parser);
        if (parser->at == before)
            copy_until(parser, before + 1);
    }
    if (*parser->at)
        copy_until(parser, parser->at + 1);
}

// How each tool writes the things that have no name. Returns ours, or NULL.
static const char *nameless_marker(const char *at)
{
    static const char *const markers[][2] = {
        {"(anonymous namespace)", ANONYMOUS_NAMESPACE},
        {"{anonymous}", ANONYMOUS_NAMESPACE},
        {"(lambda at ", UNNUMBERED_LAMBDA},
        {"<lambda(", UNNUMBERED_LAMBDA},
        {"{lambda(", UNNUMBERED_LAMBDA},
        {"(unnamed ", UNNAMED_TAG},
        {"(anonymous ", UNNAMED_TAG},
        {"<unnamed ", UNNAMED_TAG},
        {"<anonymous ", UNNAMED_TAG},
        {"{unnamed ", UNNAMED_TAG},
    };

    for (size_t i = 0; character_is(*at, CHARACTER_OPENING) && i < ARRAY_LENGTH(markers); i++)
        if (*at == markers[i][0][0] && starts_with(at, markers[i][0]))
            return markers[i][1];
    return NULL;
}

static bool starts_name(struct parser *parser)
{
    char next = peek(parser);

    return is_name_character(next) || next == '<' || next == '{' || next == '~' ||
           (next == ':' && parser->at[1] == ':') || nameless_marker(parser->at);
}

// A function's parameters are dropped where it is a scope: f(int) const::Local is f()::Local.
static void parse_scope_parameters(struct parser *parser)
{
    struct parser ahead = {.at = parser->at, .end = parser->end};

    if (peek(&ahead) != '(')
        return;
    skip_group(&ahead);
    while (accept_word(&ahead, "const") || accept_word(&ahead, "volatile") ||
           accept_word(&ahead, "mutable") || accept(&ahead, "&")) {
    }
    if (starts_with(ahead.at, "::")) {
        text_add(parser->out, "()");
        parser->at = ahead.at;
    }
}

static void parse_operator_symbol(struct parser *parser)
{
    if (accept(parser, "()"))
        text_add(parser->out, "()");
    else if (accept(parser, "[]"))
        text_add(parser->out, "[]");
    else
        copy_until(parser, parser->at + strspn(parser->at, "+-*/%^&|~!=<>,"));
}

static void parse_part(struct parser *parser)
{
    char first = peek(parser);
    const char *marker = nameless_marker(parser->at);

    if (marker) {
        text_add(parser->out, marker);
        skip_group(parser);
        return;
    }
    if (first == '<' || first == '{') {
        copy_until(parser, name_step(parser->at, parser->end));
        return;
    }
    if (first == '~')
        copy_until(parser, parser->at + 1);

    struct span word = peek_word(parser);
    copy_until(parser, span_end(word));
    if (span_is(word, "operator"))
        parse_operator_symbol(parser);
    while (*parser->at == '[' && starts_with(parser->at, "[abi:"))
        skip_group(parser);
    if (accept(parser, "<")) {
        text_add_char(parser->out, '<');
        parse_list(parser, '>');
    }
    parse_scope_parameters(parser);
}

// Most of a long name is namespaces, as in boost::spirit::qi::, which are copied in one piece.
static void copy_plain_scopes(struct parser *parser)
{
    struct span word = peek_word(parser);

    while (word.length && span_end(word)[0] == ':' && span_end(word)[1] == ':' &&
           is_name_character(span_end(word)[2]))
        word = span_between(span_end(word) + 2, name_word_end(span_end(word) + 2, parser->end));
    if (word.start != parser->at)
        copy_until(parser, word.start);
    parser->word = word;
}

static void parse_name(struct parser *parser)
{
    if (accept(parser, "decltype(nullptr)")) {
        text_add(parser->out, "std::nullptr_t");
        return;
    }
    accept(parser, "::");
    copy_plain_scopes(parser);
    parse_part(parser);
    while (accept(parser, "::")) {
        text_add(parser->out, "::");
        if (!starts_name(parser))
            return;
        parse_part(parser);
    }
}

static bool accept_specifier(struct parser *parser, struct specifiers *found)
{
    struct span word = peek_word(parser);

    if (span_is(word, "const"))
        found->is_const = true;
    else if (span_is(word, "volatile"))
        found->is_volatile = true;
    else if (span_is(word, "signed"))
        found->is_signed = true;
    else if (span_is(word, "unsigned"))
        found->is_unsigned = true;
    else if (span_is(word, "short"))
        found->is_short = true;
    else if (span_is(word, "int"))
        found->is_int = true;
    else if (span_is(word, "long"))
        found->longs++;
    else if (span_is(word, "_Complex") || span_is(word, "__complex__"))
        found->is_complex = true;
    else if (!span_is(word, "struct") && !span_is(word, "class") && !span_is(word, "union") &&
             !span_is(word, "enum") && !span_is(word, "typename"))
        return false;
    parser->at += word.length;
    return true;
}

static bool names_an_integer(const struct specifiers *found)
{
    return found->is_signed || found->is_unsigned || found->is_short || found->is_int ||
           found->longs;
}

// Whether the next word is the type's name, as in `unsigned char`, or starts the declarator, as
// in `unsigned Owner::*`.
static bool name_follows(struct parser *parser, const struct specifiers *found)
{
    struct span word = peek_word(parser);

    if (!names_an_integer(found))
        return starts_name(parser);
    return span_is(word, "char") || span_is(word, "double") || span_is(word, "__int128") ||
           span_is(word, "_BitInt");
}

static void parse_specifiers(struct parser *parser)
{
    struct text *out = parser->out;
    struct specifiers found = {0};
    size_t start = out->length;

    while (accept_specifier(parser, &found)) {
    }
    if (name_follows(parser, &found))
        parse_name(parser);
    while (accept_specifier(parser, &found)) {
    }

    // The name is already written, so the keywords go in before it, last first.
    bool has_name = out->length > start;
    if (found.is_short)
        text_insert(out, start, "short");
    else if (found.longs)
        text_insert(out, start, has_name ? "long " : found.longs > 1 ? "long long" : "long");
    else if (!has_name && names_an_integer(&found))
        text_insert(out, start, "int");
    if (found.is_unsigned)
        text_insert(out, start, "unsigned ");
    else if (found.is_signed && strings_equal(out->data + start, "char"))
        text_insert(out, start, "signed ");
    if (found.is_complex)
        text_insert(out, start, "_Complex ");
    if (found.is_volatile)
        text_insert(out, start, "volatile ");
    if (found.is_const)
        text_insert(out, start, "const ");
}

// After a '(': `(*)` and `(Owner::*)` group a declarator, and anything else lists parameters.
static bool starts_group(const struct parser *parser)
{
    struct parser ahead = *parser;

    while (starts_name(&ahead) || *ahead.at == ':') {
        if (accept(&ahead, "::") && peek(&ahead) == '*')
            return true;
        if (*ahead.at)
            skip_group(&ahead);
    }
    ahead.at = parser->at;
    return peek(&ahead) == '*' || peek(&ahead) == '&';
}

static void parse_declarator(struct parser *parser);

static void parse_parentheses(struct parser *parser)
{
    struct parser ahead = *parser;

    if (starts_group(parser) && parser->depth < MAX_NESTING_DEPTH) {
        text_add(parser->out, " (");
        parser->depth++;
        parse_declarator(parser);
        parser->depth--;
    } else {
        text_add(parser->out, "(");
        if (accept_word(&ahead, "void") && peek(&ahead) == ')')
            parser->at = ahead.at;
    }
    parse_list(parser, ')');
}

static void parse_declarator(struct parser *parser)
{
    for (char next; (next = peek(parser)) && next != ',' && next != '>' && next != ')';) {
        if (starts_name(parser)) {
            text_add(parser->out, text_last(parser->out) == '(' ? "" : " ");
            if (accept_word(parser, "__restrict__") || accept_word(parser, "restrict"))
                text_add(parser->out, "__restrict");
            else
                parse_name(parser);
        } else if (accept(parser, "(")) {
            parse_parentheses(parser);
        } else if (accept(parser, "[")) {
            text_add_char(parser->out, '[');
            parse_list(parser, ']');
        } else {
            copy_until(parser, parser->at + 1);
        }
    }
}

void text_add_char_literal(struct text *text, unsigned char value)
{
    if (isgraph(value) && value < 0x80 && value != '\'' && value != '\\')
        text_printf(text, "'%c'", value);
    else
        text_printf(text, "'\\x%02x'", value);
}

// Reads what follows the opening quote.
static uint64_t read_character(struct parser *parser)
{
    static const char letters[] = "abfnrtv";
    static const char meanings[] = "\a\b\f\n\r\t\v";
    char *end = (char *)parser->at;
    uint64_t value = (unsigned char)*end;

    end += *end != '\0';
    if (value == '\\' && *end) {
        if (isdigit((unsigned char)*end))
            value = strtoull(end, &end, 8);
        else if (strchr("xuU", *end))
            value = strtoull(end + 1, &end, 16);
        else if (strchr(letters, *end))
            value = (unsigned char)meanings[strchr(letters, *end++) - letters];
        else
            value = (unsigned char)*end++;
    }
    parser->at = end + (*end == '\'');
    return value;
}

static bool starts_literal(struct parser *parser)
{
    struct span word = peek_word(parser);

    return isdigit((unsigned char)*parser->at) || *parser->at == '-' ||
           (word.length <= 2 && *span_end(word) == '\'');
}

// `type` is what a cast said, or "". Only a `char` keeps its quotes: gcc prints the other
// character types as numbers, and gives no number a suffix.
static void parse_literal(struct parser *parser, const char *type)
{
    bool is_negative = accept(parser, "-");
    struct span word = peek_word(parser);
    bool is_char = strings_equal(type, "char");
    uint64_t value;

    if (*span_end(word) == '\'') {
        is_char |= word.length == 0 && !*type;
        parser->at = span_end(word) + 1;
        value = read_character(parser);
        if (strings_equal(type, "signed char") && (value & 0x80)) {
            is_negative = true;
            value = 0x100 - (value & 0xff);
        }
    } else if (*span_end(word) == '.' || word.length > 24) { // a float, or wider than 64 bits
        text_add(parser->out, is_negative ? "-" : "");
        copy_until(parser, parser->at + strcspn(parser->at, ",>)"));
        return;
    } else {
        value = strtoull(parser->at, NULL, 0);
        parser->at = span_end(word);
    }

    if (is_char) {
        text_add_char_literal(parser->out, (unsigned char)(is_negative ? 0 - value : value));
    } else if (strings_equal(type, "bool")) {
        text_add(parser->out, value ? "true" : "false");
    } else {
        text_add(parser->out, is_negative ? "-" : "");
        text_add_unsigned(parser->out, value);
    }
}

static bool is_builtin_integer(const char *type)
{
    static const char *const names[] = {"bool",     "char",      "short",    "int",
                                        "long",     "long long", "wchar_t",  "char8_t",
                                        "char16_t", "char32_t",  "__int128", "signed char"};

    for (size_t i = 0; i < ARRAY_LENGTH(names); i++)
        if (strings_equal(type, names[i]))
            return true;
    return starts_with(type, "unsigned ");
}

// `(short)3` loses its cast, `(Color)1` keeps it, and gcc's `(& object)` loses its parentheses.
static void parse_cast(struct parser *parser)
{
    SCOPED(text_free) struct text inside = {0};
    struct text *out = parser->out;

    parser->out = &inside;
    parse_argument(parser);
    parser->out = out;
    accept(parser, ")");

    const char *type = text_string(&inside);
    if (!starts_literal(parser)) {
        text_add(out, type);
        return;
    }
    if (!is_builtin_integer(type))
        text_printf(out, "(%s)", type);
    parse_literal(parser, type);
}

static void parse_argument(struct parser *parser)
{
    if (!peek(parser))
        return;
    if (parser->depth >= MAX_NESTING_DEPTH) {
        copy_until(parser, name_step(parser->at, parser->end));
        return;
    }
    parser->depth++;
    if (accept(parser, "&"))
        text_add_char(parser->out, '&');
    if (starts_literal(parser)) {
        parse_literal(parser, "");
    } else if (!starts_name(parser) && accept(parser, "(")) {
        parse_cast(parser);
    } else {
        parse_specifiers(parser);
        parse_declarator(parser);
    }
    parser->depth--;
}

// g++ calls a class of the C++ module `zoo` Cat in the module's own unit, and Cat@zoo in those that
// import it, as the demangler does. It is one class, so the module is left out.
static char *without_modules(const char *name)
{
    char *plain = xstrdup(name);
    char *out = plain;

    for (const char *at = name; *at;) {
        if (*at != '@' || !is_name_character(at[1])) {
            *out++ = *at++;
            continue;
        }
        do // a module's name can have dots, and a partition after one colon
            at++;
        while (is_name_character(*at) || ((*at == '.' || *at == ':') && is_name_character(at[1])));
    }
    *out = '\0';
    return plain;
}

void text_add_canonical(struct text *text, const char *name)
{
    AUTO(free) char *plain = strchr(name, '@') ? without_modules(name) : NULL;

    name = plain ? plain : name;
    struct parser parser = {.at = name, .end = name + strlen(name), .out = text};

    text_reserve(text, (size_t)(parser.end - name));
    parse_list(&parser, '\0');
}
