#include "advice/patch/statements.h"

#define CLASS_KEYS "struct class union enum"

uint32_t skip_function_heading(const struct source_file *file, uint32_t parameters)
{
    uint32_t at = parameters;

    while (token_at(file, at)->kind != TOKEN_EDGE && !token_is_any(file, at, ": { = ; } )"))
        at = token_after(file, at);
    return at;
}

// The last token of `public:` or Qt's `private slots:`, or 0.
static uint32_t end_of_label(const struct source_file *file, uint32_t first)
{
    if (!token_is_any(file, first, "public protected private signals Q_SIGNALS"))
        return 0;
    first += token_is_word(file, first + 1);
    return token_is(file, first + 1, ":") ? first + 1 : 0;
}

static bool has_member_on_line(const struct record *record, uint32_t line)
{
    ARRAY_EACH (member, record->members, record->member_count)
        if (member->line == line)
            return true;
    return false;
}

// The last token of a macro call that has its line to itself and no semicolon, or 0.
static uint32_t end_of_macro(const struct source_file *file, uint32_t first,
                             const struct record *record)
{
    uint32_t next = token_is(file, first + 1, "(") ? token_after(file, first + 1) : first + 1;

    if (!token_is_word(file, first) || token_is_any(file, first, ATTRIBUTE_WORDS) ||
        token_at(file, next)->line == token_at(file, next - 1)->last_line ||
        (token_at(file, next)->kind == TOKEN_SYMBOL && !token_is_any(file, next, "} ~ [")) ||
        token_is_any(file, next, "noexcept try"))
        return 0;
    return token_is_capitals(file, first) || has_member_on_line(record, token_at(file, first)->line)
               ? next - 1
               : 0;
}

// `(*name)` and `(Owner::*name)` group a declarator.
static bool opens_parameters(const struct source_file *file, uint32_t open)
{
    uint32_t inside = open + 1;

    if (!token_is_word(file, open - 1) ||
        token_is_any(file, open - 1, ATTRIBUTE_WORDS " " TYPE_OPERATORS " explicit") ||
        token_is_any(file, open - 2, CLASS_KEYS))
        return false;
    while (token_is_word(file, inside) && token_is(file, inside + 1, "::"))
        inside += 2;
    return !token_is_any(file, inside, "* & ^");
}

struct splitter {
    const struct source_file *file;
    struct statement statement;
    bool awaits_type_body; // after `struct`, `enum` and so on
    bool is_in_initializer_list;
};

// Returns whether the braces are a function's body, and so end the statement.
static bool take_braces(struct splitter *splitter, uint32_t at)
{
    const struct source_file *file = splitter->file;
    struct statement *statement = &splitter->statement;

    if (statement->parameters)
        return !splitter->is_in_initializer_list || token_is_any(file, at - 1, ") } ...");
    if (!splitter->awaits_type_body)
        statement->initializer = at;
    splitter->awaits_type_body = false;
    return false;
}

// Takes in the token at `at`, which comes before any initialiser, and returns the next to look at.
static uint32_t take_token(struct splitter *splitter, uint32_t at)
{
    const struct source_file *file = splitter->file;
    struct statement *statement = &splitter->statement;

    if (token_is(file, at, "<") && token_is_word(file, at - 1))
        return token_after_angles(file, at);
    if (token_is(file, at, "operator")) {
        for (at += token_is(file, at + 1, "(") ? 3 : 1;
             token_at(file, at)->kind != TOKEN_EDGE && !token_is_any(file, at, "( ;");)
            at++;
        statement->parameters = at;
        return at;
    }
    if (token_is(file, at, "(") && !statement->parameters && opens_parameters(file, at))
        statement->parameters = at;
    else if (token_is(file, at, "="))
        statement->initializer = at;
    else if (token_is(file, at, ":"))
        splitter->is_in_initializer_list = statement->parameters != 0;
    else if (token_is(file, at, ",") && !splitter->is_in_initializer_list)
        statement->comma_count++;
    else if (token_is_any(file, at, CLASS_KEYS))
        splitter->awaits_type_body = true;
    else if (token_is_any(file, at, "static typedef using friend static_assert _Static_assert"))
        statement->kind = STATEMENT_NO_DATA;
    statement->is_static |= token_is(file, at, "static");
    return token_after(file, at);
}

// `struct tag;` and `enum tag { ... };` declare no member, and nor does any template.
static bool declares_only_type(const struct source_file *file, const struct statement *statement)
{
    uint32_t first = statement->first;
    uint32_t at = first + 1 + token_is_any(file, first + 1, "class struct");

    if (!token_is_any(file, first, CLASS_KEYS))
        return token_is(file, first, "template");
    if (token_is_any(file, at + 1, "; :") && !token_is(file, statement->last - 1, "}"))
        return token_is(file, at + 1, ";") || token_is(file, first, "enum");
    while (at < statement->last && !token_is(file, at, "{"))
        at = token_after(file, at);
    if (at >= statement->last)
        return false;
    at = token_after(file, at);
    while (at < statement->last &&
           (token_is_any(file, at, ATTRIBUTE_WORDS " (") || token_is_capitals(file, at)))
        at = token_after(file, at);
    return at >= statement->last;
}

static struct statement read_declaration(const struct source_file *file, uint32_t first,
                                         uint32_t close)
{
    struct splitter splitter = {.file = file, .statement.first = first};
    struct statement *statement = &splitter.statement;
    uint32_t at = first;

    while (at < close && !token_is(file, at, ";")) {
        if (statement->initializer) {
            at = token_after(file, at);
        } else if (token_is(file, at, "{") && take_braces(&splitter, at)) {
            at = token_after(file, at);
            at -= !token_is(file, at, ";");
            break;
        } else {
            at = take_token(&splitter, at);
        }
    }
    statement->last = MIN(at, close - 1);
    if (statement->parameters && (statement->kind == STATEMENT_DATA || statement->is_static))
        statement->kind = STATEMENT_FUNCTION;
    else if (first == statement->last || declares_only_type(file, statement))
        statement->kind = STATEMENT_NO_DATA;
    return *statement;
}

static struct statement read_statement(const struct source_file *file, uint32_t first,
                                       uint32_t close, const struct record *record)
{
    uint32_t last;

    if (token_at(file, first)->kind == TOKEN_DIRECTIVE)
        return (struct statement){.kind = STATEMENT_DIRECTIVE, .first = first, .last = first};
    if ((last = end_of_label(file, first)))
        return (struct statement){.kind = STATEMENT_LABEL, .first = first, .last = last};
    if ((last = end_of_macro(file, first, record)))
        return (struct statement){.kind = STATEMENT_MACRO, .first = first, .last = last};
    return read_declaration(file, first, close);
}

void split_statements(const struct source_file *file, uint32_t open, const struct record *record,
                      statement_list *statements)
{
    uint32_t close = token_at(file, open)->partner;
    unsigned open_conditions = 0;

    for (uint32_t at = open + 1; at < close; at = VECTOR_LAST(statements)->last + 1) {
        struct statement statement = read_statement(file, at, close, record);

        statement.is_conditional = open_conditions > 0;
        VECTOR_PUSH(statements, statement);
        for (uint32_t i = at; i <= statement.last; i++) {
            if (token_at(file, i)->kind != TOKEN_DIRECTIVE)
                continue;
            open_conditions += span_starts_with(directive_name(file, i, NULL), "if");
            open_conditions -= open_conditions && span_is(directive_name(file, i, NULL), "endif");
        }
    }
}
