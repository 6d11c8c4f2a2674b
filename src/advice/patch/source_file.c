#include "advice/patch/source_file.h"

#include <ctype.h>

enum {
    MAX_RAW_DELIMITER = 16,
};

struct scanner {
    struct source_file *file;
    const char *at, *end;
    uint32_t open_bracket;
    VECTOR(uint32_t) open_at_if; // for each #if that has not ended
};

static struct source_line *current_line(struct scanner *scanner)
{
    return VECTOR_LAST(&scanner->file->lines);
}

// Moves on to `to`, and marks the lines on the way.
static void advance(struct scanner *scanner, const char *to, bool is_code, bool is_comment)
{
    struct source_file *file = scanner->file;

    current_line(scanner)->has_code |= is_code;
    current_line(scanner)->has_comment |= is_comment;
    while (scanner->at < to)
        if (*scanner->at++ == '\n')
            VECTOR_PUSH(&file->lines, (struct source_line){(uint32_t)(scanner->at - file->text),
                                                           is_code, is_comment, is_comment});
}

// The length of a backslash that joins two lines, with its line end; or 0.
static size_t splice_length(const char *at)
{
    return starts_with(at, "\\\n") ? 2 : starts_with(at, "\\\r\n") ? 3 : 0;
}

// `at` itself if no comment starts there.
static const char *skip_comment(const char *at, const char *end)
{
    if (starts_with(at, "/*")) {
        const char *close = memmem(at + 2, (size_t)(end - at - 2), "*/", 2);

        return close ? close + 2 : end;
    }
    if (starts_with(at, "//"))
        while (at < end && *at != '\n')
            at += MAX(splice_length(at), 1);
    return at;
}

// An apostrophe in text that `#if 0` hides has no partner, so the end of the line also closes it.
static const char *skip_quoted(const char *at, const char *end)
{
    char quote = *at++;

    while (at < end && *at != quote && *at != '\n')
        at += *at == '\\' && at + 1 < end ? MAX(splice_length(at), 2) : 1;
    return at + (at < end && *at == quote);
}

// R"tag( ... )tag", from its first quote.
static const char *skip_raw_string(const char *at, const char *end)
{
    size_t length = strcspn(at + 1, "(\n");

    if (length > MAX_RAW_DELIMITER || at[1 + length] != '(')
        return skip_quoted(at, end);
    for (const char *close = at + length + 2; close + length + 1 < end; close++)
        if (*close == ')' && memcmp(close + 1, at + 1, length) == 0 && close[1 + length] == '"')
            return close + length + 2;
    return end;
}

static const char *skip_directive(const char *at, const char *end)
{
    while (at < end && *at != '\n')
        at = *at == '"' ? skip_quoted(at, end)
                        : MAX(skip_comment(at, end), at + MAX(splice_length(at), 1));
    return at;
}

static const char *skip_word(const char *at)
{
    while (isalnum((unsigned char)*at) || *at == '_' || *at == '$' || (unsigned char)*at >= 0x80)
        at++;
    return at;
}

static const char *skip_number(const char *at)
{
    while (*(at = skip_word(at)) == '.' || (*at == '\'' && isalnum((unsigned char)at[1])))
        at++;
    return at;
}

// `>>` is left as two, since it closes two lists of template arguments as often as it shifts.
static const char *skip_symbol(const char *at)
{
    static const char *const symbols[] = {"<=>", "...", "<<=", ">>=", "::", "->", "++", "--",
                                          "==",  "!=",  "<=",  ">=",  "<<", "&&", "||", "+=",
                                          "-=",  "*=",  "/=",  "%=",  "&=", "|=", "^="};

    for (size_t i = 0; ispunct((unsigned char)at[1]) && i < ARRAY_LENGTH(symbols); i++)
        if (starts_with(at, symbols[i]))
            return at + strlen(symbols[i]);
    return at + 1;
}

static const char *skip_token(struct scanner *scanner, enum token_kind *kind)
{
    const char *at = scanner->at;
    const char *word_end = skip_word(at);

    *kind = TOKEN_QUOTED;
    if (*at == '"' || *at == '\'')
        return skip_quoted(at, scanner->end);
    if (word_end > at && word_end - at <= 3 && word_end[-1] == 'R' && *word_end == '"')
        return skip_raw_string(word_end, scanner->end);
    if (*at == '#' && !current_line(scanner)->has_code) {
        *kind = TOKEN_DIRECTIVE;
        return skip_directive(at, scanner->end);
    }
    *kind = isdigit((unsigned char)*at) ? TOKEN_NUMBER : word_end > at ? TOKEN_WORD : TOKEN_SYMBOL;
    return *kind == TOKEN_NUMBER ? skip_number(at) : word_end > at ? word_end : skip_symbol(at);
}

// Each branch of an #if starts with the same brackets open, since only one of them is compiled.
static void follow_directive(struct scanner *scanner, uint32_t index)
{
    struct span name = directive_name(scanner->file, index, NULL);

    if (span_starts_with(name, "if"))
        VECTOR_PUSH(&scanner->open_at_if, scanner->open_bracket);
    else if (scanner->open_at_if.count && span_starts_with(name, "el"))
        scanner->open_bracket = *VECTOR_LAST(&scanner->open_at_if);
    else if (scanner->open_at_if.count && span_is(name, "endif"))
        scanner->open_at_if.count--;
}

static void pair_bracket(struct scanner *scanner, uint32_t index)
{
    struct token *tokens = scanner->file->tokens.items;
    struct token *open = &tokens[scanner->open_bracket];
    char symbol = scanner->file->text[tokens[index].start];
    char opening = scanner->file->text[open->start];

    if (symbol == '(' || symbol == '[' || symbol == '{') {
        scanner->open_bracket = index;
    } else if (scanner->open_bracket && symbol == (opening == '('   ? ')'
                                                   : opening == '[' ? ']'
                                                                    : '}')) {
        open->partner = index;
        tokens[index].partner = scanner->open_bracket;
        tokens[index].parent = scanner->open_bracket = open->parent;
    }
}

static void add_token(struct scanner *scanner)
{
    struct source_file *file = scanner->file;
    uint32_t index = (uint32_t)file->tokens.count;
    struct token token = {.start = (uint32_t)(scanner->at - file->text),
                          .line = (uint32_t)file->lines.count - 1,
                          .parent = scanner->open_bracket};

    advance(scanner, skip_token(scanner, &token.kind), true, false);
    token.end = (uint32_t)(scanner->at - file->text);
    token.last_line = (uint32_t)file->lines.count - 1;
    VECTOR_PUSH(&file->tokens, token);
    if (token.kind == TOKEN_DIRECTIVE)
        follow_directive(scanner, index);
    else if (token.kind == TOKEN_SYMBOL)
        pair_bracket(scanner, index);
}

void source_file_scan(struct source_file *file)
{
    const char *past_byte_order_mark = after_prefix(file->text, "\xef\xbb\xbf");
    struct scanner scanner = {.file = file,
                              .at = past_byte_order_mark ? past_byte_order_mark : file->text,
                              .end = file->text + file->size};

    VECTOR_PUSH(&file->tokens, (struct token){0});
    VECTOR_PUSH(&file->lines, (struct source_line){0});
    VECTOR_PUSH(&file->lines, (struct source_line){0});
    while (scanner.at < scanner.end) {
        const char *past_comment = skip_comment(scanner.at, scanner.end);

        if (past_comment > scanner.at)
            advance(&scanner, past_comment, false, true);
        else if (isspace((unsigned char)*scanner.at))
            advance(&scanner, scanner.at + 1, false, false);
        else
            add_token(&scanner);
    }

    uint32_t line = (uint32_t)file->lines.count;
    VECTOR_PUSH(&file->tokens,
                (struct token){TOKEN_EDGE, file->size, file->size, line, line, 0, 0});
    VECTOR_PUSH(&file->lines, (struct source_line){.start = file->size});
    VECTOR_FREE(&scanner.open_at_if);
}

void source_file_free(struct source_file *file)
{
    VECTOR_FREE(&file->tokens);
    VECTOR_FREE(&file->lines);
    VECTOR_FREE(&file->edits);
}

bool token_is_any(const struct source_file *file, uint32_t index, const char *choices)
{
    struct span text = token_text(file, index);

    while (*choices) {
        struct span choice = {choices, strcspn(choices, " ")};

        if (spans_equal(choice, text))
            return true;
        choices += choice.length + (choices[choice.length] != '\0');
    }
    return false;
}

bool token_is_capitals(const struct source_file *file, uint32_t index)
{
    struct span text = token_text(file, index);

    for (size_t i = 0; i < text.length; i++)
        if (islower((unsigned char)text.start[i]))
            return false;
    return token_is_word(file, index);
}

uint32_t token_after_angles(const struct source_file *file, uint32_t index)
{
    uint32_t parent = token_at(file, index)->parent;
    unsigned depth = 0;

    for (uint32_t at = index;
         token_at(file, at)->kind != TOKEN_EDGE && token_at(file, at)->parent == parent &&
         !token_is_any(file, at, "; {");
         at = token_after(file, at)) {
        depth += token_is(file, at, "<");
        if (token_is(file, at, ">") && --depth == 0)
            return at + 1;
    }
    return index + 1;
}

uint32_t first_token_from_line(const struct source_file *file, uint32_t line)
{
    uint32_t low = 1;
    uint32_t high = (uint32_t)file->tokens.count - 1;

    while (low < high) {
        uint32_t middle = low + (high - low) / 2;

        if (token_at(file, middle)->line < line)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct span word_after_blanks(const char *at)
{
    at += strspn(at, " \t");
    return span_between(at, skip_word(at));
}

struct span directive_name(const struct source_file *file, uint32_t index, struct span *argument)
{
    struct span name = word_after_blanks(token_text(file, index).start + 1);

    if (argument)
        *argument = word_after_blanks(span_end(name));
    return name;
}
