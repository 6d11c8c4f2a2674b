#include "cli/option.h"

#include <ctype.h>
#include <errno.h>
#include <strings.h>

struct error *option_parse_string(const struct option_spec *spec, const char *value, void *field)
{
    (void)spec;
    *(const char **)field = value;
    return NULL;
}

struct error *option_parse_list(const struct option_spec *spec, const char *value, void *field)
{
    (void)spec;
    VECTOR_PUSH((string_list *)field, value);
    return NULL;
}

struct error *option_parse_number(const struct option_spec *spec, const char *value, void *field)
{
    uint64_t *number = field;
    char *end = NULL;

    errno = 0;
    *number = strtoull(value, &end, strncasecmp(value, "0x", 2) == 0 ? 16 : 10);
    if (!isdigit((unsigned char)*value) || *end || errno || *number < spec->min ||
        *number > spec->max)
        return error_new(ERROR_INPUT, "--%s takes a whole number from %llu to %llu, not '%s'",
                         spec->name, (unsigned long long)spec->min, (unsigned long long)spec->max,
                         value);
    return NULL;
}

struct error *option_parse_duration(const struct option_spec *spec, const char *value, void *field)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"", 1}, {"ms", 1e-3}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}};
    char *end = NULL;
    double number = strtod(value, &end);

    for (size_t i = 0; end != value && i < ARRAY_LENGTH(units); i++) {
        double seconds = number * units[i].seconds;

        if (strings_equal(end, units[i].name) && seconds >= 1e-3 && seconds <= 1e7) {
            *(uint64_t *)field = (uint64_t)(seconds * 1e9 + 0.5);
            return NULL;
        }
    }
    return error_new(ERROR_INPUT,
                     "--%s takes a time of 1ms or more, such as 250ms, 1s, 5m or 1h, not '%s'",
                     spec->name, value);
}

struct error *option_parse_numbers(const struct option_spec *spec, const char *value, void *field)
{
    uint64_t number;

    PASS(option_parse_number(spec, value, &number));
    VECTOR_PUSH((number_list *)field, number);
    return NULL;
}

static void add_choices(struct text *text, const struct choice *choices)
{
    for (const struct choice *choice = choices; choice->word; choice++)
        text_printf(text, "%s%s",
                    choice == choices ? ""
                    : choice[1].word  ? ", "
                                      : " or ",
                    choice->word);
}

struct error *option_parse_choice(const struct option_spec *spec, const char *value, void *field)
{
    SCOPED(text_free) struct text choices = {0};

    for (const struct choice *choice = spec->choices; choice->word; choice++)
        if (strings_equal(choice->word, value)) {
            *(unsigned *)field = choice->value;
            return NULL;
        }
    add_choices(&choices, spec->choices);
    return error_new(ERROR_INPUT, "--%s takes %s, not '%s'", spec->name, text_string(&choices),
                     value);
}

void text_add_option_help(struct text *text, const struct option_spec *spec)
{
    text_add(text, spec->help);
    if (!spec->choices)
        return;
    text_add(text, ": ");
    add_choices(text, spec->choices);
}
