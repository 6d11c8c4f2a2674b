// Usage: generate man|bash|zsh <TEMPLATE >RESULT
//
// Copies the template, with the generated text in place of the line that holds @TABLES@.
#include "cli/generate/generate.h"

#include <stdio.h>

option_list shown_options(const struct command *command)
{
    option_list list = {0};

    for (const struct option_table *const *table = command->tables; *table; table++)
        ARRAY_EACH (spec, (*table)->specs, (*table)->count)
            if (spec->help)
                VECTOR_PUSH(&list, spec);
    return list;
}

int main(int count, char **arguments)
{
    const char *kind = count == 2 ? arguments[1] : "";
    SCOPED(text_free) struct text tables = {0};
    AUTO(free) char *line = NULL;
    size_t capacity = 0;

    if (strings_equal(kind, "man"))
        add_man_page_tables(&tables);
    else if (strings_equal(kind, "bash"))
        add_bash_tables(&tables);
    else if (strings_equal(kind, "zsh"))
        add_zsh_tables(&tables);
    else
        return EXIT_FAILURE;
    while (getline(&line, &capacity, stdin) >= 0)
        (void)fputs(strstr(line, "@TABLES@") ? text_string(&tables) : line, stdout);
    return fflush(stdout) == 0 && !ferror(stdout) ? EXIT_SUCCESS : EXIT_FAILURE;
}
