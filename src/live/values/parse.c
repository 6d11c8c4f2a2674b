#include "live/values/expression.h"

#include <ctype.h>
#include <errno.h>

enum {
    // It bounds the depth of the tree too, and so the stack of all that walks it.
    MAX_TERMS = 1000,
};

struct parser {
    const char *text, *at;
    struct arena *arena;
    struct error *error;
    unsigned terms;
};

// Longer tokens come before those that they start with.
static const struct binary {
    const char *token;
    enum operation operation;
    int precedence;
} binaries[] = {
    {"||", OPERATION_OR, 1},
    {"or", OPERATION_OR, 1},
    {"&&", OPERATION_AND, 2},
    {"and", OPERATION_AND, 2},
    {"==", OPERATION_EQUAL, 6},
    {"!=", OPERATION_UNEQUAL, 6},
    {"<<", OPERATION_SHIFT_LEFT, 8},
    {">>", OPERATION_SHIFT_RIGHT, 8},
    {"<=", OPERATION_LESS_OR_EQUAL, 7},
    {">=", OPERATION_GREATER_OR_EQUAL, 7},
    {"<", OPERATION_LESS, 7},
    {">", OPERATION_GREATER, 7},
    {"|", OPERATION_BIT_OR, 3},
    {"^", OPERATION_BIT_XOR, 4},
    {"&", OPERATION_BIT_AND, 5},
    {"+", OPERATION_ADD, 9},
    {"-", OPERATION_SUBTRACT, 9},
    {"*", OPERATION_MULTIPLY, 10},
    {"/", OPERATION_DIVIDE, 10},
    {"%", OPERATION_REMAINDER, 10},
};

static struct expression *parse_binary(struct parser *parser, int least_precedence);

static void skip_spaces(struct parser *parser)
{
    while (isspace((unsigned char)*parser->at))
        parser->at++;
}

static bool is_next(struct parser *parser, const char *token)
{
    skip_spaces(parser);
    return starts_with(parser->at, token) &&
           !(is_name_character(*token) && is_name_character(parser->at[strlen(token)]));
}

static bool accept(struct parser *parser, const char *token)
{
    bool is_there = is_next(parser, token);

    parser->at += is_there ? strlen(token) : 0;
    return is_there;
}

// Always returns NULL.
static struct expression *refuse(struct parser *parser, const char *expected)
{
    skip_spaces(parser);
    if (parser->error)
        return NULL;
    parser->error = *parser->at
                        ? error_new(ERROR_INPUT, "syntax error at column %td, '%s': expected %s",
                                    parser->at - parser->text + 1, parser->at, expected)
                        : error_new(ERROR_INPUT, "syntax error at the end: expected %s", expected);
    return NULL;
}

static struct expression *make(struct parser *parser, const char *start, struct expression node)
{
    const char *end = parser->at;

    while (end > start && isspace((unsigned char)end[-1]))
        end--;
    node.source = span_between(start, end);
    return parser->error ? NULL : expression_copy(parser->arena, &node);
}

static const char *parse_name(struct parser *parser)
{
    skip_spaces(parser);

    const char *start = parser->at;
    while (is_name_character(*parser->at) ||
           (starts_with(parser->at, "::") && is_name_character(parser->at[2])))
        parser->at += *parser->at == ':' ? 2 : 1;
    if (parser->at == start || isdigit((unsigned char)*start)) {
        parser->at = start;
        refuse(parser, "a member, a number or '('");
    }
    return arena_strndup(parser->arena, start, (size_t)(parser->at - start));
}

static struct number parse_number(struct parser *parser)
{
    bool is_binary = strncasecmp(parser->at, "0b", 2) == 0;
    char *end = NULL;

    errno = 0;
    struct number number = {
        .integer = (wide)strtoull(parser->at + 2 * (size_t)is_binary, &end, is_binary ? 2 : 0)};
    if (*end == '.' || tolower((unsigned char)*end) == 'e') {
        errno = 0;
        number = (struct number){.real = strtod(parser->at, &end), .is_real = true};
        number.real = *end == 'f' ? (float)number.real : number.real;
    }
    end += strspn(end, number.is_real ? "f" : "uUlL");
    if (errno || is_name_character(*end) || end == parser->at)
        refuse(parser, "a number of at most 64 bits");
    parser->at = end;
    return number;
}

static const char *parse_quoted(struct parser *parser, char quote, size_t *length)
{
    static const char letters[] = "nrt0";
    static const char meanings[] = "\n\r\t";
    SCOPED(text_free) struct text text = {0};

    for (parser->at++; *parser->at && *parser->at != quote; parser->at++) {
        bool is_escaped = *parser->at == '\\' && parser->at[1];
        const char *letter = is_escaped ? strchr(letters, *++parser->at) : NULL;

        text_add_span(&text, letter ? &meanings[letter - letters] : parser->at, 1);
    }
    if (!*parser->at)
        refuse(parser, "a closing quote");
    parser->at += *parser->at != '\0';
    *length = text.length;
    return arena_strndup(parser->arena, text_string(&text), text.length);
}

static struct expression *parse_primary(struct parser *parser)
{
    const char *start = parser->at;
    struct expression node = {.operation = OPERATION_NUMBER};
    size_t length = 0;

    if (accept(parser, "(")) {
        struct expression *inner = parse_binary(parser, 1);

        return inner && accept(parser, ")") ? inner : refuse(parser, "')'");
    }
    if (isdigit((unsigned char)*start) || (*start == '.' && isdigit((unsigned char)start[1]))) {
        node.number = parse_number(parser);
    } else if (*start == '"' || *start == '\'') {
        node.text = parse_quoted(parser, *start, &length);
        node.operation = *start == '\'' && length == 1 ? OPERATION_NUMBER : OPERATION_TEXT;
        node.number.integer = (unsigned char)*node.text;
    } else if (accept(parser, "true")) {
        node.number.integer = 1;
    } else if (accept(parser, "this")) {
        node.operation = OPERATION_THIS;
    } else if (!accept(parser, "false") && !accept(parser, "nullptr") && !accept(parser, "NULL")) {
        node = (struct expression){.operation = OPERATION_NAME, .text = parse_name(parser)};
    }
    return make(parser, start, node);
}

static struct expression *parse_postfix(struct parser *parser)
{
    const char *start = parser->at;
    struct expression *left = parse_primary(parser);

    while (left && ++parser->terms < MAX_TERMS) {
        struct expression node = {.operation = OPERATION_MEMBER, .left = left};

        if (accept(parser, "[")) {
            node = (struct expression){
                .operation = OPERATION_INDEX, .left = left, .right = parse_binary(parser, 1)};
            if (!accept(parser, "]"))
                return refuse(parser, "']'");
        } else if (accept(parser, ".") || accept(parser, "->")) {
            node.text = parse_name(parser);
        } else {
            return is_next(parser, "(")
                       ? refuse(parser, "an operator, since no function can be called")
                       : left;
        }
        left = make(parser, start, node);
    }
    return refuse(parser, "a shorter expression");
}

static struct expression *parse_unary(struct parser *parser)
{
    skip_spaces(parser);

    const char *start = parser->at;
    enum operation operation = accept(parser, "!") || accept(parser, "not") ? OPERATION_NOT
                               : accept(parser, "-")                        ? OPERATION_NEGATE
                               : accept(parser, "~")                        ? OPERATION_COMPLEMENT
                               : accept(parser, "*")                        ? OPERATION_DEREFERENCE
                                                                            : OPERATION_NUMBER;
    if (++parser->terms >= MAX_TERMS)
        return refuse(parser, "a shorter expression");
    if (operation == OPERATION_NUMBER)
        return parse_postfix(parser);

    struct expression *operand = parse_unary(parser);
    return make(parser, start, (struct expression){.operation = operation, .left = operand});
}

static struct expression *parse_binary(struct parser *parser, int least_precedence)
{
    skip_spaces(parser);

    const char *start = parser->at;
    struct expression *left = parse_unary(parser);
    while (left) {
        const struct binary *binary = binaries;

        while (binary < binaries + ARRAY_LENGTH(binaries) && !is_next(parser, binary->token))
            binary++;
        if (binary == binaries + ARRAY_LENGTH(binaries) || binary->precedence < least_precedence)
            break;
        accept(parser, binary->token);

        struct expression *right = parse_binary(parser, binary->precedence + 1);
        left =
            make(parser, start,
                 (struct expression){.operation = binary->operation, .left = left, .right = right});
    }
    return left;
}

// An arena aligns to 8 bytes, and a wide integer needs 16.
struct expression *expression_copy(struct arena *arena, const struct expression *node)
{
    char *room = arena_alloc(arena, sizeof *node + _Alignof(struct expression));

    return memcpy(room + (-(uintptr_t)room) % _Alignof(struct expression), node, sizeof *node);
}

struct error *expression_parse(const char *text, struct arena *arena, struct expression **result)
{
    struct parser parser = {.text = text, .at = text, .arena = arena};

    *result = parse_binary(&parser, 1);
    skip_spaces(&parser);
    if (*parser.at)
        refuse(&parser, *parser.at == '=' ? "'=='" : "an operator");
    return parser.error;
}
