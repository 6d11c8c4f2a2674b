// Writes the parts of the man page and of the shell completions that come from the option tables.
// This is a tool of the build, and no part of the installed program.
#pragma once

#include "cli/command.h"

void add_man_page_tables(struct text *out);
void add_bash_tables(struct text *out);
void add_zsh_tables(struct text *out);

// The options of a command that are shown, in order. The caller frees the vector.
typedef VECTOR(const struct option_spec *) option_list;
option_list shown_options(const struct command *command);
