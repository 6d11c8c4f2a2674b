#include "cli/size_option.h"

#include "inputs/query.h"

static bool parse_size(const char *text, uint64_t *size)
{
    return succeeded(
        option_parse_number(&(struct option_spec){.name = "", .max = MAX_TYPE_SIZE}, text, size));
}

struct error *option_parse_size_range(const struct option_spec *spec, const char *value,
                                      void *field)
{
    struct size_range *range = field;
    const char *dash = strchr(value, '-');
    AUTO(free) char *low = xstrndup(value, strcspn(value, "-"));

    if (range->is_given)
        return error_new(ERROR_INPUT, "--%s is given twice; write a range as N-M", spec->name);
    *range = (struct size_range){.max = MAX_TYPE_SIZE, .is_given = true};
    if (!parse_size(low, &range->min) ||
        ((!dash || dash[1]) && !parse_size(dash ? dash + 1 : low, &range->max)) ||
        range->min > range->max)
        return error_new(ERROR_INPUT,
                         "--%s takes a number of bytes, or a range such as 33-64 with the smaller "
                         "first, not '%s'",
                         spec->name, value);
    return NULL;
}
