// The data that completion.bash and completion.zsh work from.
#include "cli/generate/generate.h"

static bool takes_file(const struct option_spec *spec)
{
    return strings_equal(spec->value_name, "FILE") || strings_equal(spec->value_name, "PATH");
}

static void add_choices(struct text *out, const struct option_spec *spec)
{
    for (const struct choice *choice = spec->choices; choice && choice->word; choice++)
        text_printf(out, "%s%s", choice == spec->choices ? "" : " ", choice->word);
}

static const char *name_of(const struct command *command)
{
    return command->name ? command->name : "";
}

static void add_bash_values(struct text *out, const struct command *command)
{
    AUTO(free) option_list options = shown_options(command);

    VECTOR_EACH (each, &options) {
        const struct option_spec *spec = *each;

        if (!spec->value_name)
            continue;
        text_printf(out, "    '%s --%s'", name_of(command), spec->name);
        if (spec->letter)
            text_printf(out, " | '%s -%c'", name_of(command), spec->letter);
        text_printf(out, ") echo '%s",
                    takes_file(spec)                         ? "-f"
                    : strings_equal(spec->value_name, "DIR") ? "-d"
                                                             : "");
        add_choices(out, spec);
        text_add(out, "' ;;\n");
    }
}

void add_bash_tables(struct text *out)
{
    text_add(out, "_layoutdump_commands() { echo");
    for (const struct command *const *each = commands + 1; *each; each++)
        text_printf(out, " %s", (*each)->name);
    text_add(out, "; }\n\n_layoutdump_options() {\n    case $1 in\n");
    for (const struct command *const *each = commands; *each; each++) {
        AUTO(free) option_list options = shown_options(*each);

        text_printf(out, "    '%s') echo", name_of(*each));
        VECTOR_EACH (spec, &options)
            text_printf(out, " --%s", (*spec)->name);
        text_add(out, " ;;\n");
    }
    text_add(out, "    esac\n}\n\n_layoutdump_values() {\n    case \"$1 $2\" in\n");
    for (const struct command *const *each = commands; *each; each++)
        add_bash_values(out, *each);
    text_add(out, "    *) return 1 ;;\n    esac\n}\n");
}

// For the inside of single quotes, where _arguments gives brackets and colons a meaning.
static void add_zsh_text(struct text *out, const char *text)
{
    for (; *text; text++)
        if (*text == '\'')
            text_add(out, "'\\''");
        else
            text_printf(out, "%s%c", strchr("[]:\\", *text) ? "\\" : "", *text);
}

// `written` is the option with the mark that says how its value is attached.
static void add_zsh_spec(struct text *out, const struct option_spec *spec, const char *written)
{
    text_printf(out, "        '%s%s[", option_is_repeatable(spec) ? "*" : "", written);
    add_zsh_text(out, spec->help);
    text_add(out, "]");
    if (spec->value_name)
        text_printf(out, ":%s:%s", spec->value_name,
                    spec->choices                            ? "("
                    : takes_file(spec)                       ? "_files"
                    : strings_equal(spec->value_name, "DIR") ? "_directories"
                    : strings_equal(spec->value_name, "PID") ? "_pids"
                                                             : "");
    add_choices(out, spec);
    text_add(out, spec->choices ? ")'\n" : "'\n");
}

void add_zsh_tables(struct text *out)
{
    text_add(out, "verbs=(\n");
    for (const struct command *const *each = commands + 1; *each; each++) {
        text_printf(out, "    '%s:", (*each)->name);
        add_zsh_text(out, (*each)->summary);
        text_add(out, "'\n");
    }
    text_add(out, ")\n\n_layoutdump_specs() {\n    case $1 in\n");
    for (const struct command *const *each = commands; *each; each++) {
        AUTO(free) option_list options = shown_options(*each);

        text_printf(out, "    '%s') specs=(\n", name_of(*each));
        VECTOR_EACH (spec, &options) {
            AUTO(free)
            char *word = xasprintf("--%s%s", (*spec)->name, (*spec)->value_name ? "=" : "");

            add_zsh_spec(out, *spec, word);
            if ((*spec)->letter)
                add_zsh_spec(
                    out, *spec,
                    (char[]){'-', (*spec)->letter, (*spec)->value_name ? '+' : '\0', '\0'});
        }
        text_add(out, "    ) ;;\n");
    }
    text_add(out, "    esac\n}\n");
}
