// The text of --help, from a command's tables.
#pragma once

#include "cli/command.h"

// For the main command, this is also the overview of the others.
void text_add_help(struct text *out, const struct command *command);
