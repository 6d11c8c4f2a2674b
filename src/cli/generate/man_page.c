// The synopsis, and a section for each command, in roff.
#include "cli/generate/generate.h"

#include "base/map.h"

// \& keeps a leading dot or quote from being read as a request, and \- is a dash that can be
// pasted.
static void add_line(struct text *out, const char *text)
{
    text_add(out, "\\&");
    for (; *text; text++)
        if (strchr("-'\\", *text))
            text_add(out, *text == '-' ? "\\-" : *text == '\'' ? "\\(aq" : "\\e");
        else
            text_add_char(out, *text);
    text_add(out, "\n");
}

static void add_option(struct text *out, const struct option_spec *spec)
{
    SCOPED(text_free) struct text line = {0};

    if (spec->letter)
        text_printf(&line, "-%c, ", spec->letter);
    text_printf(&line, "--%s %s", spec->name, spec->value_name ? spec->value_name : "");
    text_add(out, ".TP\n.B ");
    add_line(out, text_string(&line));
    text_truncate(&line, 0);
    text_add_option_help(&line, spec);
    add_line(out, text_string(&line));
}

// An option that commands share is explained once, and after that only named.
static void add_command(struct text *out, const struct command *command, struct map *explained)
{
    AUTO(free) option_list options = shown_options(command);
    SCOPED(text_free) struct text shared = {0};

    if (command->name)
        text_printf(out, ".SS layoutdump %s\n", command->name);
    add_line(out, command->description);
    VECTOR_EACH (spec, &options)
        if (map_add(explained, (uintptr_t)*spec))
            add_option(out, *spec);
        else
            text_printf(&shared, "%s--%s", shared.length ? ", " : "As above, it also takes ",
                        (*spec)->name);
    if (shared.length) {
        text_add(out, ".PP\n");
        text_add(&shared, ".");
        add_line(out, text_string(&shared));
    }
    text_add(out, ".PP\nFor example:\n.PP\n.RS\n.nf\n");
    for (const char *const *example = command->examples; *example; example++)
        add_line(out, *example);
    text_add(out, ".fi\n.RE\n");
}

void add_man_page_tables(struct text *out)
{
    SCOPED(map_free) struct map explained = {0};

    text_add(out, ".SH SYNOPSIS\n.nf\n");
    for (const struct command *const *each = commands; *each; each++)
        for (const char *const *form = (*each)->usage; *form; form++) {
            text_printf(out, "\\fBlayoutdump%s%s\\fR ", (*each)->name ? " " : "",
                        (*each)->name ? (*each)->name : "");
            add_line(out, *form);
        }
    text_add(out, ".fi\n.SH DESCRIPTION\n");
    add_command(out, &show_command, &explained);
    text_add(out, ".SH COMMANDS\n");
    for (const struct command *const *each = commands + 1; *each; each++)
        add_command(out, *each, &explained);
}
