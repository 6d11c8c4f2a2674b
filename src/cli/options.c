#include "cli/options.h"

#include "base/parallel.h"
#include "base/text.h"

#include <ctype.h>
#include <errno.h>

enum value_kind {
    VALUE_FLAG,
    VALUE_STRING,
    VALUE_LIST,
    VALUE_NUMBER,
    VALUE_CHOICE,
    VALUE_DURATION,
};

enum {
    FOR_SHOW = 1 << COMMAND_SHOW,
    FOR_LOCATE = 1 << COMMAND_LOCATE,
    FOR_CHECK = 1 << COMMAND_CHECK,
    FOR_CENSUS = 1 << COMMAND_CENSUS,
    FOR_TRACE = 1 << COMMAND_TRACE,
    FOR_REPLAY = 1 << COMMAND_REPLAY,
    FOR_RANKERS = FOR_SHOW | FOR_CENSUS,
    FOR_FILES = FOR_SHOW | FOR_CHECK | 1 << COMMAND_DIFF,
    FOR_READERS = FOR_FILES | FOR_CENSUS,
    FOR_NAMERS = FOR_READERS | FOR_REPLAY,
    FOR_ALL = FOR_NAMERS | FOR_LOCATE | FOR_TRACE,
};

struct option_spec {
    const char *name;
    char letter;
    unsigned commands;
    enum value_kind kind;
    size_t field;
    uint64_t least, most;       // of a number
    const char *const *choices; // in the order of the field's enum; ends in NULL
};

static const char *const command_names[COMMAND_COUNT] = {"layoutdump", "locate", "check", "diff",
                                                         "census",     "trace",  "replay"};
static const char *const format_names[] = {"text",   "json",  "html",   "asserts", "sarif",
                                           "github", "junit", "chrome", NULL};
static const char *const sort_key_names[] = {"name",    "size",      "padding", "deep",
                                             "savings", "instances", "bytes",   NULL};
static const char *const color_names[] = {"auto", "always", "never", NULL};

// Which commands each format serves.
static const unsigned format_commands[] = {[FORMAT_TEXT] = FOR_ALL,
                                           [FORMAT_JSON] = FOR_ALL & ~FOR_TRACE,
                                           [FORMAT_HTML] = FOR_RANKERS | FOR_REPLAY,
                                           [FORMAT_ASSERTS] = FOR_SHOW,
                                           [FORMAT_SARIF] = FOR_CHECK,
                                           [FORMAT_GITHUB] = FOR_CHECK,
                                           [FORMAT_JUNIT] = FOR_CHECK,
                                           [FORMAT_CHROME] = FOR_REPLAY};

// clang-format off
#define FLAG(field) VALUE_FLAG, offsetof(struct options, field), 0, 0, NULL
#define STRING(field) VALUE_STRING, offsetof(struct options, field), 0, 0, NULL
#define LIST(field) VALUE_LIST, offsetof(struct options, field), 0, 0, NULL
#define NUMBER(field, least, most) VALUE_NUMBER, offsetof(struct options, field), least, most, NULL
#define CHOICE(field, choices) VALUE_CHOICE, offsetof(struct options, field), 0, 0, choices
#define DURATION(field) VALUE_DURATION, offsetof(struct options, field), 0, 0, NULL

static const struct option_spec specs[] = {
    {"type",       't', FOR_NAMERS,  LIST(query.types)},
    {"all",        'a', FOR_NAMERS,  FLAG(query.wants_all)},
    {"match",      0,   FOR_NAMERS,  LIST(query.substrings)},
    {"source",     0,   FOR_READERS, LIST(query.sources)},
    {"exclude",    0,   FOR_NAMERS,  LIST(query.excludes)},
    {"no-system",  0,   FOR_READERS, FLAG(query.skips_system)},
    {"first",      0,   FOR_FILES,   FLAG(query.stops_at_first)},

    {"long",       'l', FOR_SHOW,    FLAG(is_long)},
    {"expand",     'E', FOR_SHOW,    FLAG(expands)},
    {"at",         0,   FOR_SHOW,    NUMBER(offset, 0, MAX_TYPE_SIZE)},
    {"summary",    0,   FOR_SHOW,    FLAG(shows_summary)},
    {"sort",       0,   FOR_RANKERS, CHOICE(sort_key, sort_key_names)},
    {"top",        0,   FOR_RANKERS, NUMBER(top, 1, UINT32_MAX)},
    {"reorder",    0,   FOR_SHOW,    FLAG(reorders)},
    {"conflicts",  0,   FOR_SHOW,    FLAG(shows_conflicts)},
    {"cacheline",  0,   FOR_SHOW,    NUMBER(cache_line, 1, 1 << 20)},
    {"color",      0,   FOR_ALL,     CHOICE(color, color_names)},
    {"generated",  0,   FOR_SHOW,    FLAG(shows_generated)},
    {"no-vtables", 0,   FOR_SHOW,    FLAG(hides_vftables)},
    {"hex",        0,   FOR_SHOW,    FLAG(is_hex)},
    {"format",     0,   FOR_ALL,     CHOICE(format, format_names)},
    {"output",     'o', FOR_ALL,     STRING(output_path)},
    {"jobs",       'j', FOR_ALL,     NUMBER(threads, 1, MAX_THREADS)},

    {"max-padding",     0, FOR_CHECK, NUMBER(limits.max_padding, 0, MAX_TYPE_SIZE)},
    {"max-size",        0, FOR_CHECK, NUMBER(limits.max_size, 0, MAX_TYPE_SIZE)},
    {"no-padding",      0, FOR_CHECK, FLAG(limits.forbids_padding)},
    {"deep",            0, FOR_CHECK, FLAG(limits.is_deep)},
    {"baseline",        0, FOR_CHECK, STRING(baseline_path)},
    {"update-baseline", 0, FOR_CHECK, FLAG(updates_baseline)},
    {"config",          0, FOR_CHECK | FOR_CENSUS, STRING(rules_path)},

    {"pid",        0,   FOR_CENSUS,  NUMBER(process, 1, INT32_MAX)},
    {"core",       0,   FOR_CENSUS,  STRING(core_path)},
    {"instances",  0,   FOR_CENSUS,  FLAG(lists_instances)},
    {"assert",     0,   FOR_CENSUS,  LIST(assertions)},
    {"every",      0,   FOR_CENSUS | FOR_TRACE | FOR_REPLAY, DURATION(interval)},
    {"count",      0,   FOR_CENSUS,  NUMBER(sample_count, 1, UINT32_MAX)},

    {"objects",    0,   FOR_REPLAY,  FLAG(shows_objects)},
    {"counters",   0,   FOR_REPLAY,  FLAG(shows_counters)},
    {"function",   0,   FOR_REPLAY,  LIST(functions)},
    {"class",      0,   FOR_REPLAY,  LIST(query.types)},
    {"depth",      0,   FOR_REPLAY,  NUMBER(depth, 1, UINT32_MAX)},

    {"debug-file", 0,   FOR_ALL,     LIST(locate.debug_files)},
    {"debug-dir",  0,   FOR_ALL,     LIST(locate.debug_directories)},
    {"types-from", 0,   FOR_READERS, LIST(extra_paths)},
    {"no-index",   0,   FOR_READERS, FLAG(walks)},

    {"verify-index", 0, FOR_READERS, FLAG(verifies_index)},
    {"help",       'h', FOR_ALL,     FLAG(wants_help)},
    {"version",    'V', FOR_ALL,     FLAG(wants_version)},
};
// clang-format on

struct parser {
    char **next, **end;
    struct options *options;
    bool was_given[ARRAY_LENGTH(specs)];
};

void options_free(struct options *options)
{
    VECTOR_FREE(&options->paths);
    VECTOR_FREE(&options->extra_paths);
    VECTOR_FREE(&options->assertions);
    VECTOR_FREE(&options->functions);
    VECTOR_FREE(&options->locate.debug_files);
    VECTOR_FREE(&options->locate.debug_directories);
    query_free(&options->query);
}

static struct error *with_help(struct error *error)
{
    return error_with_cure(error, "see 'layoutdump --help'");
}

static struct error *set_number(const struct option_spec *spec, const char *value, uint64_t *field)
{
    char *end = NULL;

    errno = 0;
    *field = strtoull(value, &end, strncasecmp(value, "0x", 2) == 0 ? 16 : 10);
    if (!isdigit((unsigned char)*value) || *end || errno || *field < spec->least ||
        *field > spec->most)
        return error_new(ERROR_INPUT, "--%s takes a whole number from %llu to %llu, not '%s'",
                         spec->name, (unsigned long long)spec->least,
                         (unsigned long long)spec->most, value);
    return NULL;
}

static struct error *set_duration(const struct option_spec *spec, const char *value,
                                  uint64_t *field)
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
            *field = (uint64_t)(seconds * 1e9 + 0.5);
            return NULL;
        }
    }
    return error_new(ERROR_INPUT,
                     "--%s takes a time of 1ms or more, such as 250ms, 1s, 5m or 1h, not '%s'",
                     spec->name, value);
}

static struct error *set_choice(const struct option_spec *spec, const char *value, unsigned *field)
{
    SCOPED(text_free) struct text choices = {0};

    for (unsigned i = 0; spec->choices[i]; i++) {
        if (strings_equal(spec->choices[i], value)) {
            *field = i;
            return NULL;
        }
        text_printf(&choices, "%s%s",
                    i == 0                 ? ""
                    : spec->choices[i + 1] ? ", "
                                           : " or ",
                    spec->choices[i]);
    }
    return error_new(ERROR_INPUT, "--%s takes %s, not '%s'", spec->name, text_string(&choices),
                     value);
}

// `value` is what was attached to the option, or NULL.
static struct error *apply(struct parser *parser, const struct option_spec *spec, const char *value)
{
    void *field = (char *)parser->options + spec->field;

    parser->was_given[spec - specs] = true;
    if (spec->kind == VALUE_FLAG) {
        *(bool *)field = true;
        return value ? with_help(error_new(ERROR_INPUT, "--%s takes no value", spec->name)) : NULL;
    }
    if (!value && parser->next < parser->end)
        value = *parser->next++;
    if (!value || !*value)
        return with_help(error_new(ERROR_INPUT, "--%s needs a value", spec->name));

    if (spec->kind == VALUE_NUMBER)
        return set_number(spec, value, field);
    if (spec->kind == VALUE_DURATION)
        return set_duration(spec, value, field);
    if (spec->kind == VALUE_CHOICE)
        return set_choice(spec, value, field);
    if (spec->kind == VALUE_LIST)
        VECTOR_PUSH((string_list *)field, value);
    else
        *(const char **)field = value;
    return NULL;
}

static struct error *parse_long(struct parser *parser, const char *word)
{
    const char *equals = strchr(word, '=');
    AUTO(free) char *name = xstrndup(word, strcspn(word, "="));

    ARRAY_EACH (spec, specs, ARRAY_LENGTH(specs))
        if (strings_equal(spec->name, name))
            return apply(parser, spec, equals ? equals + 1 : NULL);
    for (size_t limit = 1; limit <= 2; limit++)
        ARRAY_EACH (spec, specs, ARRAY_LENGTH(specs))
            if (edit_distance(name, spec->name, limit) <= limit ||
                (*name && starts_with(spec->name, name)))
                return error_new(ERROR_INPUT, "unknown option '--%s'; did you mean '--%s'?", name,
                                 spec->name);
    return with_help(error_new(ERROR_INPUT, "unknown option '--%s'", name));
}

static struct error *parse_letters(struct parser *parser, const char *letters)
{
    for (; *letters; letters++) {
        const struct option_spec *spec = specs;

        while (spec < specs + ARRAY_LENGTH(specs) && spec->letter != *letters)
            spec++;
        if (spec == specs + ARRAY_LENGTH(specs))
            return with_help(error_new(ERROR_INPUT, "unknown option '-%c'", *letters));
        if (spec->kind != VALUE_FLAG)
            return apply(parser, spec, letters[1] ? letters + 1 : NULL);
        PASS(apply(parser, spec, NULL));
    }
    return NULL;
}

static struct error *parse_msvc_switch(struct parser *parser, const char *word)
{
    const char *name = after_prefix(word, "d1reportSingleClassLayout");

    if (name && *name)
        VECTOR_PUSH(&parser->options->query.substrings, name);
    else if (strings_equal(word, "d1reportAllClassLayout"))
        parser->options->query.wants_all = true;
    else
        return error_new(
            ERROR_INPUT,
            "write /d1reportSingleClassLayoutNAME, with no space, or /d1reportAllClassLayout");
    return NULL;
}

// The first word that is no option may name a command; ./check is a file.
static void add_operand(struct options *options, const char *word)
{
    for (enum command command = 1; command < COMMAND_COUNT; command++)
        if (options->command == COMMAND_SHOW && !options->paths.count &&
            strings_equal(word, command_names[command])) {
            options->command = command;
            return;
        }
    VECTOR_PUSH(&options->paths, word);
}

static bool was_given(const struct parser *parser, const char *name)
{
    ARRAY_EACH (spec, specs, ARRAY_LENGTH(specs))
        if (strings_equal(spec->name, name))
            return parser->was_given[spec - specs];
    return false;
}

static struct error *check_census(const struct options *options)
{
    if (!options->process == !options->core_path ||
        options->paths.count != (options->core_path != NULL))
        return error_new(ERROR_INPUT, "census takes either --pid PID, or --core CORE PROGRAM");
    if ((options->lists_instances || options->assertions.count) && query_takes_all(&options->query))
        return error_new(ERROR_INPUT, "--instances and --assert need a class: add -t NAME");
    if (options->interval && options->core_path)
        return error_new(ERROR_INPUT, "--every needs a running process: use --pid");
    if (options->sample_count != UNKNOWN && !options->interval)
        return error_new(ERROR_INPUT, "--count needs --every");
    return NULL;
}

static struct error *check_combination(const struct parser *parser)
{
    const struct options *options = parser->options;
    const char *command = command_names[options->command];

    ARRAY_EACH (spec, specs, ARRAY_LENGTH(specs))
        if (parser->was_given[spec - specs] && !(spec->commands & 1U << options->command))
            return with_help(
                error_new(ERROR_INPUT, "--%s does not apply to '%s'", spec->name, command));
    if (!(format_commands[options->format] & 1U << options->command))
        return with_help(error_new(ERROR_INPUT, "--format %s does not apply to '%s'",
                                   format_names[options->format], command));
    if (options->has_sort_key &&
        (options->command == COMMAND_CENSUS ? options->sort_key == SORT_DEEP
                                            : options->sort_key >= SORT_KEY_COUNT))
        return with_help(error_new(ERROR_INPUT, "--sort %s does not apply to '%s'",
                                   sort_key_names[options->sort_key], command));
    if (options->command == COMMAND_CENSUS)
        return check_census(options);
    if (options->command == COMMAND_TRACE && (!options->output_path || !options->paths.count))
        return error_new(ERROR_INPUT, "usage: layoutdump trace -o TRACE -- PROGRAM ARG...");
    if (options->command == COMMAND_REPLAY && !options->paths.count)
        return error_new(ERROR_INPUT, "usage: layoutdump replay TRACE");
    if ((options->functions.count || options->depth) && options->format != FORMAT_CHROME &&
        (options->shows_objects || options->shows_counters || options->format == FORMAT_HTML))
        return error_new(ERROR_INPUT,
                         "--function and --depth filter calls, not objects or counters");
    if (options->has_offset && (options->shows_summary || options->format > FORMAT_JSON))
        return with_help(error_new(
            ERROR_INPUT, "--at goes only with --format text or json, and not with --summary"));
    if (options->shows_conflicts && options->query.stops_at_first)
        return error_new(ERROR_INPUT,
                         "--conflicts needs every definition, so it cannot go with --first");
    if (options->cache_line && !is_power_of_two(options->cache_line))
        return error_new(ERROR_INPUT, "--cacheline takes a power of two");
    if (options->updates_baseline && !options->baseline_path)
        return error_new(ERROR_INPUT, "--update-baseline needs --baseline FILE");
    if (options->limits.is_deep && options->limits.max_padding == UNKNOWN &&
        !options->limits.forbids_padding && !options->baseline_path)
        return error_new(ERROR_INPUT, "--deep needs --max-padding or --baseline");
    if (options->command == COMMAND_DIFF && options->paths.count != 2)
        return error_new(
            ERROR_INPUT,
            "diff takes two inputs, OLD and NEW; a directory or @LIST can stand for several files");
    if (options->paths.count == 0)
        return error_with_cure(
            error_new(ERROR_INPUT, "no input file"),
            "usage: layoutdump [-t TYPE | --all] FILE...; see 'layoutdump --help'");
    return NULL;
}

struct error *options_parse(int count, char **arguments, struct options *options)
{
    struct parser parser = {arguments + (count > 0), arguments + count, options, {0}};

    options->limits = NO_LIMITS;
    options->sample_count = UNKNOWN;
    while (parser.next < parser.end) {
        const char *word = *parser.next++;

        if (strings_equal(word, "--"))
            break;
        if (starts_with(word, "/d1report") || starts_with(word, "-d1report"))
            PASS(parse_msvc_switch(&parser, word + 1));
        else if (starts_with(word, "--"))
            PASS(parse_long(&parser, word + 2));
        else if (word[0] == '-' && word[1])
            PASS(parse_letters(&parser, word + 1));
        else
            add_operand(options, strings_equal(word, "-") ? "/dev/stdin" : word);
        if (options->command == COMMAND_TRACE && options->paths.count) // the rest is the program's
            break;
    }
    while (parser.next < parser.end)
        VECTOR_PUSH(&options->paths, *parser.next++);
    options->has_offset = was_given(&parser, "at");
    options->has_sort_key = was_given(&parser, "sort");
    return options->wants_help || options->wants_version ? NULL : check_combination(&parser);
}
