// Parses the command line by the tables of its command. Options may stand before or after files,
// and are never abbreviated, so that a new option cannot change what an old script means.
#pragma once

#include "cli/run.h"

// Sets the run's command and options. They must be freed after a failure too.
struct error *command_line_parse(struct run *run, int count, char **arguments) MUST_CHECK;
void command_line_free(struct run *run);
