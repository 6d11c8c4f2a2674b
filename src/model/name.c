#include "model/name.h"

#define IS_OF_WORD(c)                                                                             \
    ((c) >= 0x80 || (((c) | 0x20) >= 'a' && ((c) | 0x20) <= 'z') || ((c) >= '0' && (c) <= '9') || \
     (c) == '_' || (c) == '$')
#define CLASS_OF(c)                                                             \
    (IS_OF_WORD(c)                                          ? CHARACTER_OF_WORD \
     : (c) == ' ' || ((c) >= '\t' && (c) <= '\r')           ? CHARACTER_SPACE   \
     : (c) == '<' || (c) == '(' || (c) == '[' || (c) == '{' ? CHARACTER_OPENING \
     : (c) == '>' || (c) == ')' || (c) == ']' || (c) == '}' ? CHARACTER_CLOSING \
     : (c) == '\'' || (c) == '-'                            ? CHARACTER_TRICKY  \
                                                            : 0)
#define CLASSES_4(c) CLASS_OF(c), CLASS_OF((c) + 1), CLASS_OF((c) + 2), CLASS_OF((c) + 3)
#define CLASSES_16(c) CLASSES_4(c), CLASSES_4((c) + 4), CLASSES_4((c) + 8), CLASSES_4((c) + 12)
#define CLASSES_64(c) \
    CLASSES_16(c), CLASSES_16((c) + 16), CLASSES_16((c) + 32), CLASSES_16((c) + 48)

const uint8_t character_classes[256] = {CLASSES_64(0), CLASSES_64(64), CLASSES_64(128),
                                        CLASSES_64(192)};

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

// Templates make names of many kilobytes, since each argument is spelled out in full. This passes
// whole blocks, as long as they can neither close the group nor hold a false bracket.
static const char *skip_inner_blocks(const char *at, const char *end, ptrdiff_t *depth)
{
    for (; end - at >= (ptrdiff_t)sizeof(byte_block) + 2; at += sizeof(byte_block)) {
        byte_block block = block_at(at);
        block_marks tricky =
            (block == '\'') | (block == '-') |
            ((block == 'o') & (block_at(at + 1) == 'p') & (block_at(at + 2) == 'e'));
        unsigned closed = count_marks((block == '>') | (block == ')') | ((block | 0x20) == '}'));

        if (count_marks(tricky) || closed >= *depth)
            break;
        *depth += count_marks((block == '<') | (block == '(') | ((block | 0x20) == '{'));
        *depth -= closed;
    }
    return at;
}

// Brackets come too often for a branch on each, so only what could be a false one has a branch.
static const char *skip_characters(const char *at, const char *end, size_t count, ptrdiff_t *depth)
{
    do {
        unsigned classes = character_classes[(unsigned char)*at];
        bool may_be_false =
            (classes & CHARACTER_TRICKY) | ((at[0] == 'o') & (at[at + 1 < end] == 'p'));
        const char *after = may_be_false ? skip_false_brackets(at, end) : at;

        if (after != at) {
            at = after;
            continue;
        }
        *depth += !!(classes & CHARACTER_OPENING) - !!(classes & CHARACTER_CLOSING);
        at++;
    } while (*depth > 0 && at < end && --count);
    return at;
}

const char *name_step(const char *at, const char *end)
{
    ptrdiff_t depth = 0;

    at = skip_characters(at, end, 1, &depth);
    while (depth > 0 && at < end)
        at = skip_characters(skip_inner_blocks(at, end, &depth), end, sizeof(byte_block), &depth);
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
