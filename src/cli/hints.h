// What to say to someone who typed something close to what they meant.
#pragma once

#include "cli/command.h"

// For an unknown option, dashes and all: what to write instead, or NULL. The caller frees it.
char *hint_for_option(const struct command *command, const char *written);

// An error if the first operand is no file, but nearly the name of a command.
struct error *refuse_mistyped_command(const char *word) MUST_CHECK;

// The first operand that is no file and looks like a type's name, if no type was named; or NULL.
const char *find_type_among_paths(const struct common_options *options);
