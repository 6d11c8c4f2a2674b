#include "live/census/user_roots.h"

#include <ctype.h>
#include <errno.h>

// Decimal, or hexadecimal after 0x. Spaces may stand around it.
static bool parse_number(const char *text, uint64_t *number)
{
    char *end = NULL;

    text += strspn(text, " ");
    errno = 0;
    *number =
        strtoull(text, &end, text[0] == '0' && tolower((unsigned char)text[1]) == 'x' ? 16 : 10);
    return isdigit((unsigned char)*text) && !errno && !end[strspn(end, " ")];
}

// Cuts off the last character if it is this one, with any spaces after it.
static bool cut_last(char *text, char wanted)
{
    size_t length = strlen(text);

    while (length > 0 && text[length - 1] == ' ')
        text[--length] = '\0';
    if (length == 0 || text[length - 1] != wanted)
        return false;
    text[length - 1] = '\0';
    return true;
}

// Cuts `text` down to the type's name.
static struct error *parse(char *text, struct user_root *root)
{
    char *at = strrchr(text, '@');

    root->count = 1;
    if (!at || !parse_number(at + 1, &root->address))
        return error_with_cure(error_new(ERROR_INPUT, "expected TYPE@ADDRESS or TYPE[N]@ADDRESS"),
                               "write an address as 0x7f3a10 or in decimal");
    *at = '\0';
    if (cut_last(text, ']')) {
        char *bracket = strrchr(text, '[');

        if (!bracket || !parse_number(bracket + 1, &root->count) || root->count == 0)
            return error_new(ERROR_INPUT, "expected a number above 0 between '[' and ']'");
        *bracket = '\0';
    }
    while (cut_last(text, '*'))
        root->type.pointers++;
    return *text ? NULL : error_new(ERROR_INPUT, "expected a type before the '@'");
}

struct error *user_root_check_syntax(const char *text)
{
    AUTO(free) char *copy = xstrdup(text);

    return parse(copy, &(struct user_root){0});
}

struct error *user_root_read(const char *text, struct classes *classes, struct user_root *root)
{
    char *name = arena_strdup(&classes->arena, text);
    SCOPED(query_free) struct query query = {0};
    AUTO(free) selection chosen = {0};

    *root = (struct user_root){.text = text};
    PASS(parse(name, root));
    VECTOR_PUSH(&query.types, name);
    inputs_select(classes->inputs, &query, &chosen);
    if (chosen.count == 0)
        return NULL;
    if (chosen.count > 1)
        return error_with_cure(error_new(ERROR_INPUT, "'%s' names %zu types", name, chosen.count),
                               "give the full name; of namesakes, start from an object that points "
                               "to the one you mean");

    const struct selected *type = chosen.items[0];
    if (!type->shape || type->shape->record->size - 1 >= MAX_TYPE_SIZE)
        return error_new(ERROR_INPUT, "'%s' has no size", name);
    root->type.class = class_of_shape(classes, type->shape, unit_of_definition(type->definition));
    root->type.size = root->type.pointers ? WORD : root->type.class->size;
    return NULL;
}
