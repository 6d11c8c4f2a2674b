#include "cli/command_line.h"

#include "cli/hints.h"

#include <unistd.h>

// An option may stand before the word that names its command, as in `layoutdump -t diff check a.o`.
// So the words are gone through twice: once to find the command, and once to store their values.
struct parser {
    char **next, **end;
    struct run *run;
    bool stores;
    const struct command *command;
    size_t operand_count;
    const struct option_spec *misplaced; // the first option that belongs to another command
};

struct found_option {
    const struct option_spec *spec; // NULL if there is none
    const struct option_table *table;
};

// By `name`, or by `letter` if that is not 0.
static struct found_option find_in(const struct command *command, const char *name, char letter)
{
    for (const struct option_table *const *table = command->tables; *table; table++)
        ARRAY_EACH (spec, (*table)->specs, (*table)->count)
            if (letter ? spec->letter == letter : strings_equal(spec->name, name))
                return (struct found_option){spec, *table};
    return (struct found_option){0};
}

// Another command's option is returned without a table.
static struct found_option find_option(const struct parser *parser, const char *name, char letter)
{
    struct found_option found = find_in(parser->command, name, letter);

    for (const struct command *const *other = commands; *other && !found.spec; other++)
        found.spec = find_in(*other, name, letter).spec;
    return found;
}

static void *field_of(struct run *run, struct found_option option)
{
    return (option.table->is_common ? (char *)&run->options : (char *)run->own_options) +
           option.spec->field;
}

static struct error *with_help(const struct parser *parser, struct error *error)
{
    const char *name = parser->command->name;

    return error_with_cure(error, "see 'layoutdump %s%s--help'", name ? name : "", name ? " " : "");
}

// `value` is what was attached to the option, or NULL.
static struct error *apply(struct parser *parser, struct found_option option, const char *value)
{
    const struct option_spec *spec = option.spec;

    if (!spec->parse && value)
        return with_help(parser, error_new(ERROR_INPUT, "--%s takes no value", spec->name));
    if (spec->parse && !value && parser->next < parser->end)
        value = *parser->next++;
    if (spec->parse && (!value || (!*value && !spec->may_be_empty)))
        return with_help(parser, error_new(ERROR_INPUT, "--%s needs a value", spec->name));
    if (!parser->stores)
        return NULL;
    if (strings_equal(spec->value_name, "FILE") && spec->letter != 'o')
        VECTOR_PUSH(&parser->run->named_files, value);
    if (!option.table)
        parser->misplaced = parser->misplaced ? parser->misplaced : spec;
    else if (spec->parse)
        return spec->parse(spec, value, field_of(parser->run, option));
    else
        *(bool *)field_of(parser->run, option) = true;
    return NULL;
}

static struct error *refuse_unknown(const struct parser *parser, const char *written)
{
    AUTO(free) char *hint = hint_for_option(parser->command, written);

    if (hint)
        return error_new(ERROR_INPUT, "unknown option '%s'; %s", written, hint);
    return with_help(parser, error_new(ERROR_INPUT, "unknown option '%s'", written));
}

static struct error *parse_long(struct parser *parser, const char *word)
{
    const char *equals = strchr(word, '=');
    AUTO(free) char *written = xstrndup(word, strcspn(word, "="));
    struct found_option option = find_option(parser, written + strlen("--"), 0);

    return option.spec ? apply(parser, option, equals ? equals + 1 : NULL)
                       : refuse_unknown(parser, written);
}

static struct error *parse_letters(struct parser *parser, const char *letters)
{
    for (; *letters; letters++) {
        struct found_option option = find_option(parser, NULL, *letters);

        if (!option.spec)
            return refuse_unknown(parser, (char[]){'-', *letters, '\0'});
        if (option.spec->parse)
            return apply(parser, option, letters[1] ? letters + 1 : NULL);
        PASS(apply(parser, option, NULL));
    }
    return NULL;
}

static struct error *parse_msvc_switch(struct query *query, const char *word)
{
    const char *name = after_prefix(word, "d1reportSingleClassLayout");

    if (name && *name)
        VECTOR_PUSH(&query->substrings, name);
    else if (strings_equal(word, "d1reportAllClassLayout"))
        query->wants_all = true;
    else
        return error_new(
            ERROR_INPUT,
            "write /d1reportSingleClassLayoutNAME, with no space, or /d1reportAllClassLayout");
    return NULL;
}

// The first word that is no option may name a command; ./check is a file.
static struct error *add_operand(struct parser *parser, const char *word)
{
    bool is_first = parser->operand_count++ == 0;

    if (is_first && command_named(word))
        parser->command = command_named(word);
    else if (is_first)
        PASS(refuse_mistyped_command(word));
    if (parser->stores && !(is_first && parser->command->name))
        VECTOR_PUSH(&parser->run->options.paths, strings_equal(word, "-") ? "/dev/stdin" : word);
    return NULL;
}

static struct error *parse_word(struct parser *parser, const char *word)
{
    if (starts_with(word, "/d1report") || starts_with(word, "-d1report"))
        return parser->stores ? parse_msvc_switch(&parser->run->options.query, word + 1) : NULL;
    if (starts_with(word, "--"))
        return parse_long(parser, word);
    return word[0] == '-' && word[1] ? parse_letters(parser, word + 1) : add_operand(parser, word);
}

// The first time round, it stops at the first operand.
static struct error *parse_words(struct parser *parser)
{
    string_list *paths = &parser->run->options.paths;

    while (parser->next < parser->end && (parser->stores || parser->operand_count == 0) &&
           !(parser->command->runs_program && paths->count)) {
        const char *word = *parser->next++;

        if (strings_equal(word, "--"))
            break;
        PASS(parse_word(parser, word));
    }
    while (parser->stores && parser->next < parser->end)
        VECTOR_PUSH(paths, *parser->next++);
    return NULL;
}

// `layoutdump help check` means `layoutdump check --help`. A file of that name is still a file.
static bool asks_for_help(char **words, char **end)
{
    return words < end && strings_equal(*words, "help") &&
           (access("help", F_OK) != 0 || (end - words == 2 && command_named(words[1])));
}

struct error *command_line_parse(struct run *run, int count, char **arguments)
{
    char **end = arguments + count;
    bool is_help = asks_for_help(arguments + (count > 0), end);
    char **words = arguments + (count > 0) + is_help;
    struct parser search = {words, end, run, .command = &show_command};

    PASS(parse_words(&search));
    if (is_help && search.operand_count && !search.command->name)
        return with_help(&search,
                         error_new(ERROR_INPUT, "there is no command '%s'", search.next[-1]));

    const struct command *command = run->command = search.command;
    struct parser parser = {words, end, run, .stores = true, .command = command};
    run->own_options =
        memcpy(xmalloc(command->options_size), command->defaults, command->options_size);
    run->options.wants_help = is_help;
    PASS(parse_words(&parser));
    if (run->options.wants_help || run->options.wants_version)
        return NULL;
    if (parser.misplaced)
        return with_help(&parser, error_new(ERROR_INPUT, "--%s does not apply to '%s'",
                                            parser.misplaced->name,
                                            command->name ? command->name : "layoutdump"));
    return command->validate(&run->options, run->own_options);
}

void command_line_free(struct run *run)
{
    if (!run->command)
        return;
    for (const struct option_table *const *table = run->command->tables; *table; table++)
        ARRAY_EACH (spec, (*table)->specs, (*table)->count) {
            void *field = field_of(run, (struct found_option){spec, *table});

            if (spec->parse == option_parse_list)
                VECTOR_FREE((string_list *)field);
            else if (spec->parse == option_parse_numbers)
                VECTOR_FREE((number_list *)field);
        }
    query_free(&run->options.query);
    VECTOR_FREE(&run->options.paths);
    VECTOR_FREE(&run->named_files);
    free(TAKE(run->own_options));
}
