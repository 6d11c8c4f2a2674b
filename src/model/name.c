#include "model/name.h"

static bool is_opening(char character)
{
    return character == '<' || character == '(' || character == '[' || character == '{';
}

static bool is_closing(char character)
{
    return character == '>' || character == ')' || character == ']' || character == '}';
}

// Steps over a token whose brackets are not brackets: '>', operator<<, or Rust's `->`.
static const char *skip_false_brackets(const char *at, const char *end)
{
    struct span rest = span_between(at, end);

    if (*at == '\'' && rest.length >= 3 && at[1] != '\\' && at[2] == '\'')
        return at + 3;
    if (*at == '-' && span_starts_with(rest, "->"))
        return at + 2;
    if (*at == 'o' && span_starts_with(rest, "operator")) {
        const char *symbol = at + strlen("operator");
        const char *after = symbol;

        while (after < end && strchr("<>=-*,", *after))
            after++;
        // It is an operator only as a function's name; `my_operator<int>` is a template.
        if (after > symbol && after < end && *after == '(')
            return after;
    }
    return at;
}

const char *name_step(const char *at, const char *end)
{
    size_t depth = 0;

    do {
        const char *after =
            *at == '\'' || *at == '-' || *at == 'o' ? skip_false_brackets(at, end) : at;

        if (after != at) {
            at = after;
            continue;
        }
        if (is_opening(*at))
            depth++;
        else if (depth > 0 && is_closing(*at))
            depth--;
        at++;
    } while (depth > 0 && at < end);
    return at;
}

static bool next_item(struct span *rest, struct span *item, const char *separator)
{
    if (rest->length == 0)
        return false;

    const char *end = span_end(*rest);
    const char *at = rest->start;
    while (at < end && (*at != *separator || !span_starts_with(span_between(at, end), separator)))
        at = name_step(at, end);
    *item = span_between(rest->start, at);
    at = at < end ? at + strlen(separator) : end;
    while (at < end && *at == ' ')
        at++;
    *rest = span_between(at, end);
    return true;
}

bool name_next_part(struct span *rest, struct span *part)
{
    return next_item(rest, part, "::");
}

bool name_next_argument(struct span *rest, struct span *argument)
{
    return next_item(rest, argument, ",");
}

struct span name_last_part(struct span name, struct span *scope)
{
    struct span rest = name;
    struct span last = name;
    struct span before = {name.start, 0};

    for (struct span part; name_next_part(&rest, &part); last = part)
        if (part.start != name.start)
            before = span_between(name.start, span_end(last));
    if (scope)
        *scope = before;
    return last;
}

// A leading '<' belongs to a made-up name such as <lambda_1>.
struct span part_stem(struct span part)
{
    const char *bracket = part.length ? memchr(part.start + 1, '<', part.length - 1) : NULL;

    if (!bracket || span_end(part)[-1] != '>')
        return part;
    return span_between(part.start, bracket);
}

struct span part_arguments(struct span part)
{
    struct span stem = part_stem(part);

    if (stem.length == part.length)
        return (struct span){0};
    return span_between(span_end(stem) + 1, span_end(part) - 1);
}

struct span name_keyword(const char *part)
{
    const char *start = part;
    const char *at = start;

    for (; *at && *at != '<' && (*at != '[' || at == start); at++)
        if (*at == '.')
            start = at + 1;
    return span_between(start, at);
}
