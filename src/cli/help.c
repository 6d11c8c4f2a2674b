#include "cli/help.h"

enum {
    HELP_COLUMN = 24,
    LINE_WIDTH = 80,
};

static size_t column_of(const struct text *out)
{
    const char *newline = strrchr(text_string(out), '\n');

    return newline ? strlen(newline + 1) : out->length;
}

// Ends the line, and breaks it between words where it would be too long.
static void add_wrapped(struct text *out, const char *words, size_t indent)
{
    if (indent && column_of(out) + 2 > indent)
        text_add(out, "\n");
    text_printf(out, "%*s", (int)(indent - column_of(out)), "");
    for (const char *word = words; *word; word += strspn(word, " ")) {
        size_t length = strcspn(word, " ");

        if (word != words && column_of(out) + 1 + length > LINE_WIDTH)
            text_printf(out, "\n%*s", (int)indent, "");
        else if (word != words)
            text_add(out, " ");
        text_add_span(out, word, length);
        word += length;
    }
    text_add(out, "\n");
}

static void add_option(struct text *out, const struct option_spec *spec)
{
    SCOPED(text_free) struct text help = {0};

    text_add(out, "  ");
    if (spec->letter)
        text_printf(out, "-%c, ", spec->letter);
    text_printf(out, "--%s", spec->name);
    if (spec->value_name)
        text_printf(out, " %s", spec->value_name);
    text_add_option_help(&help, spec);
    add_wrapped(out, text_string(&help), HELP_COLUMN);
}

static void add_options(struct text *out, const struct command *command)
{
    const char *title = NULL;

    for (const struct option_table *const *table = command->tables; *table; table++)
        ARRAY_EACH (spec, (*table)->specs, (*table)->count) {
            if (!spec->help)
                continue;
            if (!strings_equal(title, (*table)->title))
                text_printf(out, "\n%s:\n", title = (*table)->title);
            add_option(out, spec);
        }
}

static void add_other_commands(struct text *out)
{
    text_add(out, "\nCommands ('layoutdump help COMMAND' explains each):\n");
    for (const struct command *const *each = commands + 1; *each; each++) {
        text_printf(out, "  %s", (*each)->name);
        add_wrapped(out, (*each)->summary, HELP_COLUMN);
    }
}

void text_add_help(struct text *out, const struct command *command)
{
    for (const char *const *form = command->usage; *form; form++)
        text_printf(out, "%s layoutdump %s%s%s\n", form == command->usage ? "Usage:" : "      ",
                    command->name ? command->name : "", command->name ? " " : "", *form);
    text_add(out, "\n");
    add_wrapped(out, command->description, 0);
    if (!command->name)
        add_other_commands(out);
    text_add(out, "\nExamples:\n");
    for (const char *const *example = command->examples; *example; example++)
        text_printf(out, "  %s\n", *example);
    add_options(out, command);
    if (!command->runs_program)
        text_add(
            out,
            "\nExit codes: 0 done, 1 findings, 2 wrong usage or bad input, 3 nothing to report.\n");
}
