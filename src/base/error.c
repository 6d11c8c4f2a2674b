#include "base/error.h"

#include "base/text.h"

#include <stdlib.h>

// Formats the caller's variable arguments into `text`.
#define FORMAT_ARGUMENTS(text, format)         \
    do {                                       \
        va_list arguments;                     \
        va_start(arguments, format);           \
        text_vprintf(text, format, arguments); \
        va_end(arguments);                     \
    } while (0)

static struct error *error_from_text(enum error_kind kind, struct text *message)
{
    struct error *error = xmalloc(sizeof *error);

    *error = (struct error){.kind = kind, .message = text_take(message)};
    return error;
}

struct error *error_new(enum error_kind kind, const char *format, ...)
{
    struct text message = {0};

    FORMAT_ARGUMENTS(&message, format);
    return error_from_text(kind, &message);
}

struct error *error_damaged(const char *format, ...)
{
    struct text message = {0};

    FORMAT_ARGUMENTS(&message, format);
    return error_with_cure(error_from_text(ERROR_DAMAGED, &message),
                           "the file is damaged; build or copy it again");
}

struct error *error_with_cure(struct error *error, const char *format, ...)
{
    struct text cure = {0};

    FORMAT_ARGUMENTS(&cure, format);
    free(error->cure);
    error->cure = text_take(&cure);
    return error;
}

struct error *error_within(struct error *error, const char *format, ...)
{
    struct text message = {0};

    FORMAT_ARGUMENTS(&message, format);
    text_printf(&message, ": %s", error->message);
    free(error->message);
    error->message = text_take(&message);
    return error;
}

struct error *error_copy(const struct error *error)
{
    struct error *copy = error_new(error->kind, "%s", error->message);

    return error->cure ? error_with_cure(copy, "%s", error->cure) : copy;
}

void error_free(struct error *error)
{
    if (!error)
        return;
    free(error->message);
    free(error->cure);
    free(error);
}

bool succeeded(struct error *error)
{
    bool fine = error == NULL;

    error_free(error);
    return fine;
}
