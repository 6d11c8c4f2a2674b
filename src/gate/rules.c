// inih would cut long lines, and a template's name makes one, so the few rules of INI are here.
#include "gate/rules.h"

#include "base/text.h"

#include <ctype.h>
#include <errno.h>

static const char *const rule_keys[] = {
    "type",         "source",   "exclude-source", "reason",      "max-padding",      "max-size",
    "no-padding",   "deep",     "reorder",        "same-layout", "no-false-sharing", "min-savings",
    "allow-growth", "each-arm", "keep",           NULL};
static const char *const accept_keys[] = {"type",   "source", "exclude-source",
                                          "reason", "after",  NULL};
static const char *const census_keys[] = {"type", "assert", "reason", NULL};
static const char *const section_words[] = {"rule", "accept", "census", NULL};

static void rule_free(struct rule *rule)
{
    VECTOR_FREE(&rule->types);
    VECTOR_FREE(&rule->sources);
    VECTOR_FREE(&rule->excluded_sources);
    VECTOR_FREE(&rule->keeps);
    VECTOR_FREE(&rule->gaps);
    VECTOR_FREE(&rule->assertions);
}

void rules_free(struct rules *rules)
{
    VECTOR_EACH (rule, &rules->list)
        rule_free(rule);
    VECTOR_EACH (rule, &rules->for_census)
        rule_free(rule);
    VECTOR_FREE(&rules->list);
    VECTOR_FREE(&rules->for_census);
    VECTOR_FREE(&rules->paths);
    arena_free(&rules->arena);
}

static char *trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    for (size_t length = strlen(text); length > 0 && isspace((unsigned char)text[length - 1]);)
        text[--length] = '\0';
    return text;
}

// In an assertion, a quoted string may hold what would start a comment.
static void cut_comment(char *text, bool has_strings)
{
    bool is_quoted = false;

    for (char *at = text; *at; at++)
        if (has_strings && *at == '"')
            is_quoted = !is_quoted;
        else if (!is_quoted && isspace((unsigned char)*at) && (at[1] == ';' || at[1] == '#')) {
            *at = '\0';
            return;
        }
}

// Max_Padding and "max padding" are max-padding.
static struct error *recognize(char *word, const char *what, const char *const *known)
{
    enum {
        FARTHEST = 6,
    };
    const char *nearest = *known;

    for (char *at = word; *at; at++)
        *at = (char)(*at == '_' || *at == ' ' ? '-' : tolower((unsigned char)*at));
    for (; *known; known++)
        if (edit_distance(word, *known, FARTHEST) < edit_distance(word, nearest, FARTHEST))
            nearest = *known;
    return strings_equal(word, nearest)
               ? NULL
               : error_new(ERROR_INPUT, "unknown %s '%s'; did you mean '%s'?", what, word, nearest);
}

static struct error *parse_number(const char *key, const char *value, uint64_t *number)
{
    char *end = NULL;

    if (*number != UNKNOWN)
        return error_new(ERROR_INPUT, "%s is set twice in one section", key);
    errno = 0;
    *number = strtoull(value, &end, strncasecmp(value, "0x", 2) == 0 ? 16 : 10);
    if (!isdigit((unsigned char)*value) || *end || errno || *number > MAX_TYPE_SIZE)
        return error_new(ERROR_INPUT, "%s takes a whole number of bytes, not '%s'", key, value);
    return NULL;
}

static struct error *parse_boolean(const char *key, const char *value, bool *flag)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};

    for (size_t i = 0; i < ARRAY_LENGTH(words); i++)
        if (strcasecmp(value, words[i]) == 0) {
            *flag = i % 2;
            return NULL;
        }
    return error_new(ERROR_INPUT, "%s takes true or false, not '%s'", key, value);
}

struct error *min_savings_parse(const char *key, const char *value, struct min_savings *result)
{
    char *end = NULL;
    double amount = strtod(value, &end);
    bool is_percent = strings_equal(end + strspn(end, " "), "%");

    if (!isdigit((unsigned char)*value) ||
        (is_percent ? amount > 100
                    : *end || amount > (double)MAX_TYPE_SIZE || amount != (double)(uint64_t)amount))
        return error_new(ERROR_INPUT,
                         "%s takes a whole number of bytes, or a share of up to 100%%, not '%s'",
                         key, value);
    *result = (struct min_savings){amount, is_percent, true};
    return NULL;
}

uint64_t min_savings_bytes(struct min_savings min_savings, uint64_t size)
{
    double exact = min_savings.is_percent
                       ? min_savings.amount * (double)MIN(size, MAX_TYPE_SIZE) / 100
                       : min_savings.amount;

    return (uint64_t)exact + ((double)(uint64_t)exact < exact);
}

// NULL for a key that takes something else.
static bool *flag_of(struct limits *limits, const char *key)
{
    const struct {
        const char *key;
        bool *flag;
    } flags[] = {
        {"no-padding", &limits->forbids_padding},
        {"deep", &limits->is_deep},
        {"reorder", &limits->wants_smallest_order},
        {"same-layout", &limits->wants_same_layout},
        {"no-false-sharing", &limits->forbids_false_sharing},
        {"each-arm", &limits->counts_each_arm},
        {"allow-growth", &limits->allows_growth},
    };

    ARRAY_EACH (each, flags, ARRAY_LENGTH(flags))
        if (strings_equal(each->key, key))
            return each->flag;
    return NULL;
}

static struct error *store_value(struct rule *rule, const char *key, const char *value,
                                 unsigned line)
{
    struct limits *limits = &rule->limits;
    bool *flag = flag_of(limits, key);

    if (starts_with(key, "max-"))
        return parse_number(
            key, value, strings_equal(key, "max-size") ? &limits->max_size : &limits->max_padding);
    if (strings_equal(key, "min-savings"))
        return limits->min_savings.is_set
                   ? error_new(ERROR_INPUT, "%s is set twice in one section", key)
                   : min_savings_parse(key, value, &limits->min_savings);
    if (flag) {
        PASS(parse_boolean(key, value, flag));
        if (flag == &limits->allows_growth)
            limits->forbids_growth = !*flag;
        return NULL;
    }

    selector_list *list = strings_equal(key, "type")             ? &rule->types
                          : strings_equal(key, "source")         ? &rule->sources
                          : strings_equal(key, "exclude-source") ? &rule->excluded_sources
                          : strings_equal(key, "keep")           ? &rule->keeps
                          : strings_equal(key, "assert")         ? &rule->assertions
                                                                 : &rule->gaps;
    if (strings_equal(key, "reason"))
        rule->reason = value;
    else
        VECTOR_PUSH(list, (struct selector_value){.text = value, .line = line});
    return NULL;
}

static struct error *parse_setting(struct rule *rule, char *key, char *value, unsigned line)
{
    PASS(recognize(key, "key",
                   rule->is_acceptance   ? accept_keys
                   : rule->is_for_census ? census_keys
                                         : rule_keys));
    if (!strings_equal(key, "reason"))
        cut_comment(value, strings_equal(key, "assert"));
    value = trim(value);
    if (strlen(value) >= 2 && strchr("\"'", *value) && value[strlen(value) - 1] == *value &&
        (!strings_equal(key, "assert") || !strchr(value + 1, *value)[1])) {
        value[strlen(value) - 1] = '\0';
        value++;
    }
    if (!*value)
        return error_new(ERROR_INPUT, "%s has no value", key);
    return store_value(rule, key, value, line);
}

// "[rule wire formats]": what follows the first word is only a label.
static struct error *parse_section(struct rules *rules, char *text, unsigned line)
{
    cut_comment(text, false);
    if (!ends_with(trim(text), "]"))
        return error_new(ERROR_INPUT, "a section's name must end in ']'");
    text = trim(text + 1);
    text[strcspn(text, " \t:]")] = '\0';
    PASS(recognize(text, "section", section_words));
    VECTOR_PUSH(&rules->list, (struct rule){.is_acceptance = *text == 'a',
                                            .is_for_census = *text == 'c',
                                            .line = line,
                                            .path = rules->path,
                                            .limits = NO_LIMITS});
    return NULL;
}

// `first` is the position of this file's first section.
static struct error *parse_line(struct rules *rules, size_t first, char *text, unsigned line)
{
    char *separator = strpbrk(text, "=:");

    if (!*text || *text == ';' || *text == '#')
        return NULL;
    if (*text == '[')
        return parse_section(rules, text, line);
    if (!separator)
        return error_new(ERROR_INPUT, "expected 'key = value', [rule] or [accept]");
    if (rules->list.count == first)
        return error_new(ERROR_INPUT, "a setting needs a [rule] or [accept] line above it");
    *separator = '\0';
    return parse_setting(VECTOR_LAST(&rules->list), trim(text), separator + 1, line);
}

static bool has_setting(const struct rule *rule)
{
    const struct limits *limits = &rule->limits;

    return limits->min_savings.is_set || limits->allows_growth || limits->forbids_growth ||
           limits->counts_each_arm || rule->keeps.count || rule->excluded_sources.count;
}

static struct error *check_section(const struct rule *rule)
{
    if (rule->is_acceptance && (!rule->reason || (!rule->types.count && !rule->sources.count)))
        return error_new(ERROR_INPUT, "[accept] needs a reason, and a type or a source");
    if (rule->is_for_census)
        return rule->types.count && rule->assertions.count
                   ? NULL
                   : error_new(ERROR_INPUT, "[census] needs a type and an assert");
    if (!rule->is_acceptance && !limits_are_set(&rule->limits) && !has_setting(rule))
        return error_new(
            ERROR_INPUT,
            "[rule] checks nothing: give it a rule, such as max-size, no-padding or reorder");
    if (rule->limits.is_deep && rule->limits.max_padding == UNKNOWN &&
        !rule->limits.forbids_padding)
        return error_new(ERROR_INPUT, "deep needs max-padding");
    return NULL;
}

struct error *rules_parse(struct bytes content, const char *path, struct rules *rules)
{
    char *text =
        arena_strndup(&rules->arena, content.size ? (const char *)content.data : "", content.size);
    size_t first = rules->list.count;

    rules->path = path;
    VECTOR_PUSH(&rules->paths, path);
    if (strlen(text) != content.size)
        return error_with_cure(error_new(ERROR_INPUT, "%s: is not UTF-8 text", path),
                               "save it as UTF-8");
    text += starts_with(text, "\xef\xbb\xbf") ? 3 : 0;
    for (char *space; (space = strstr(text, "\xc2\xa0"));) // a no-break space, pasted from a page
        space[0] = space[1] = ' ';
    for (unsigned line = 1; *text; line++) {
        char *end = text + strcspn(text, "\r\n");
        char *next = end + (starts_with(end, "\r\n") ? 2 : *end != '\0');

        *end = '\0';
        TRY(parse_line(rules, first, trim(text), line), "%s:%u", path, line);
        text = next;
    }
    VECTOR_EACH (rule, &rules->list)
        TRY(check_section(rule), "%s:%u", rule->path, rule->line);

    size_t kept = 0;
    VECTOR_EACH (rule, &rules->list)
        if (rule->is_for_census)
            VECTOR_PUSH(&rules->for_census, *rule);
        else
            rules->list.items[kept++] = *rule;
    rules->list.count = kept;
    return NULL;
}
