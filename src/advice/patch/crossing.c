#include "advice/patch/crossing.h"

#define KEYWORDS                                                                                 \
    BUILT_IN_TYPE_WORDS " " ATTRIBUTE_WORDS " " TYPE_OPERATORS " const volatile mutable struct " \
                        "class union enum static constexpr inline typename final true false"

static bool is_comment_line(const struct source_file *file, uint32_t line)
{
    return line_at(file, line)->has_comment && !line_at(file, line)->has_code;
}

static size_t indent_of(const struct source_file *file, uint32_t line)
{
    size_t width = 0;

    for (const char *at = file->text + line_at(file, line)->start; *at == ' ' || *at == '\t'; at++)
        width = *at == '\t' ? align_up(width + 1, 8) : width + 1;
    return width;
}

// A comment at the end of a line goes on below if it is still open, if the next is indented further
// than the code, or if that points back as Doxygen's `///<` does.
static uint32_t end_of_trailing_comment(const struct source_file *file, uint32_t line,
                                        size_t indent)
{
    for (;; line++) {
        const char *next = file->text + line_at(file, line + 1)->start;

        next += strspn(next, " \t");
        if (!line_at(file, line + 1)->starts_in_comment &&
            !(is_comment_line(file, line + 1) &&
              ((line_at(file, line)->has_comment && indent_of(file, line + 1) > indent) ||
               (strnlen(next, 4) == 4 && next[3] == '<' && strchr("/*!", next[2])))))
            return line;
    }
}

struct line_range lines_of_statement(const struct source_file *file,
                                     const struct statement *statement)
{
    uint32_t first = token_at(file, statement->first)->line;
    size_t indent = indent_of(file, first);
    uint32_t last = end_of_trailing_comment(file, token_at(file, statement->last)->line, indent);
    uint32_t taken =
        end_of_trailing_comment(file, token_at(file, statement->first - 1)->last_line, indent);

    if (taken >= first || token_at(file, statement->last + 1)->line <= last)
        return (struct line_range){0, last};
    while (first - 1 > taken && is_comment_line(file, first - 1))
        first--;
    return (struct line_range){first, last};
}

static bool uses_word(const struct source_file *file, const struct statement *statement,
                      struct span word)
{
    // A function's body sees the whole class, whatever the order.
    uint32_t end = statement->kind == STATEMENT_FUNCTION
                       ? MIN(skip_function_heading(file, statement->parameters), statement->last)
                       : statement->last;

    for (uint32_t at = statement->first; at < end; at++)
        if (spans_equal(token_text(file, at), word) && !token_is_any(file, at - 1, ". ->"))
            return true;
    return false;
}

// Whether the word at `at` may be a name that its statement gives the class. It errs towards yes.
static bool is_being_declared(const struct source_file *file, const struct statement *statement,
                              uint32_t at)
{
    uint32_t parent = token_at(file, at)->parent;
    bool is_outermost = parent < statement->first;

    if (!token_is_word(file, at) || token_is_any(file, at, KEYWORDS))
        return false;
    if (statement->kind == STATEMENT_FUNCTION)
        return at + 1 == statement->parameters && statement->is_static;
    if (statement->initializer && at > statement->initializer)
        return statement->kind == STATEMENT_NO_DATA && is_outermost && token_is(file, at - 1, ",");
    if (statement->kind == STATEMENT_NO_DATA && (is_outermost || token_is(file, at - 1, "*")) &&
        token_is_any(file, at + 1, "= ; , [ { : ) ("))
        return true;
    // Any statement can define a tag or enumerators, and in C those are seen from any depth.
    if (token_is_any(file, at - 1, "struct class union enum"))
        return token_is_any(file, at + 1, "{ :");
    return !is_outermost && token_is(file, parent, "{") && token_is_any(file, at - 1, "{ ,") &&
           token_is_any(file, at + 1, "= , }");
}

// Outside initialisers and bodies, a member can be named only to ask for its size or its type, or
// by an annotation such as GUARDED_BY(lock), which compilers read once the class is complete.
static bool asks_about_members(const struct source_file *file, const struct statement *statement)
{
    for (uint32_t at = statement->first; at < statement->last; at++)
        if (token_is_any(file, at, "sizeof decltype typeof __typeof__ alignof offsetof") ||
            (statement->kind == STATEMENT_NO_DATA && token_is(file, at, "&")))
            return true;
    return false;
}

// A name that `early` declares and `late` needs; it is empty if there is none.
static struct span find_dependency(const struct class_body *body, uint32_t early_index,
                                   uint32_t late_index)
{
    const struct source_file *file = body->file;
    const struct statement *early = &body->statements.items[early_index];
    const struct statement *late = &body->statements.items[late_index];

    for (uint32_t at = early->first; at <= early->last; at++)
        if (is_being_declared(file, early, at) && uses_word(file, late, token_text(file, at)))
            return token_text(file, at);
    if (early->member_count && asks_about_members(file, late))
        VECTOR_EACH (written, &body->members)
            if (written->statement == early_index && written->name &&
                uses_word(file, late, token_text(file, written->name)))
                return token_text(file, written->name);
    return (struct span){0};
}

const char *check_exchange(const struct class_body *body, size_t mover, uint32_t other)
{
    uint32_t own = body->members.items[mover].statement;
    struct span name = find_dependency(body, MIN(own, other), MAX(own, other));

    if (!name.length)
        return NULL;
    return arena_printf(body->arena, "moving `%s` would put a use of `%.*s` before its declaration",
                        class_body_label(body, mover), (int)name.length, name.start);
}

// C often defines a member's flags right below it. Passing those is harmless unless they are used.
static const char *check_directive(const struct class_body *body, size_t mover, uint32_t token)
{
    const struct statement *own = &body->statements.items[body->members.items[mover].statement];
    struct span macro;
    struct span name = directive_name(body->file, token, &macro);

    if ((span_is(name, "define") || span_is(name, "undef")) && !uses_word(body->file, own, macro) &&
        (token < own->first || token > own->last))
        return NULL;
    return arena_printf(body->arena, "`%s` would move across the #%.*s at line %u",
                        class_body_label(body, mover), (int)name.length, name.start,
                        token_at(body->file, token)->line);
}

// Members that are not one to a line are safe only well away from a move.
static const char *check_plainly_written(const struct class_body *body, uint32_t index)
{
    const struct statement *statement = &body->statements.items[index];
    uint32_t line = token_at(body->file, statement->first)->line;

    if (statement->is_macro_made)
        return arena_printf(body->arena, "the members at line %u come from a macro", line);
    if (statement->member_count > 1 ||
        (statement->member_count && !lines_of_statement(body->file, statement).first))
        return arena_printf(body->arena, "line %u holds several declarations", line);
    return NULL;
}

// The one sign of intent that only the source shows.
static const char *check_comments(const struct class_body *body, uint32_t index)
{
    static const char *const phrases[] = {
        "must be first", "must be the first", "must be last",      "must be the last",
        "must come",     "must follow",       "must precede",      "must be declared",
        "must stay",     "keep first",        "keep last",         "not reorder",
        "n't reorder",   "order matters",     "order is important"};
    const struct statement *statement = &body->statements.items[index];

    if (!statement->member_count)
        return NULL;

    struct line_range lines = lines_of_statement(body->file, statement);
    uint32_t start = line_at(body->file, lines.first)->start;
    AUTO(free)
    char *text =
        xstrndup(body->file->text + start, line_at(body->file, lines.last + 1)->start - start);
    for (size_t i = 0; i < ARRAY_LENGTH(phrases); i++)
        if (strcasestr(text, phrases[i]))
            return arena_printf(body->arena, "a comment near line %u says \"%s\"",
                                token_at(body->file, statement->first)->line, phrases[i]);
    return NULL;
}

// A macro with no semicolon may be an attribute of the statement below it.
static const char *check_macro_above(const struct class_body *body, uint32_t index)
{
    const struct statement *above = index ? &body->statements.items[index - 1] : NULL;

    if (!above || above->kind != STATEMENT_MACRO)
        return NULL;
    return arena_printf(body->arena, "the macro at line %u may belong to the member below it",
                        token_at(body->file, above->first)->line);
}

static const char *check_passed(const struct class_body *body, size_t mover, uint32_t index)
{
    const struct statement *statement = &body->statements.items[index];
    const char *obstacle = check_comments(body, index);

    // A function's body may have an #if of its own, which ends inside it.
    for (uint32_t at = statement->first; !obstacle && at <= statement->last;
         at = token_after(body->file, at))
        if (token_at(body->file, at)->kind == TOKEN_DIRECTIVE)
            obstacle = check_directive(body, mover, at);
    if (!obstacle && index != body->members.items[mover].statement)
        obstacle = check_exchange(body, mover, index);
    return obstacle;
}

const char *check_crossing(const struct class_body *body, size_t mover, uint32_t gap)
{
    uint32_t own = body->members.items[mover].statement;
    uint32_t first = MIN(own, gap);
    uint32_t end = MAX(own + 1, gap);
    const char *obstacle = NULL;

    for (uint32_t i = first - (first > 0); !obstacle && i <= end && i < body->statements.count; i++)
        obstacle = check_plainly_written(body, i);
    obstacle = obstacle ? obstacle : check_macro_above(body, own);
    obstacle = obstacle ? obstacle : check_macro_above(body, gap);
    for (uint32_t i = first; !obstacle && i < end; i++)
        obstacle = check_passed(body, mover, i);
    return obstacle;
}
