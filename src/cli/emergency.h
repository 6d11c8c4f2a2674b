// Two failures cannot be returned as errors: memory running out, and an input that shrinks while it
// is mapped, as when a build rewrites it. Both end the run with a message and exit code 2.
#pragma once

#include "cli/output.h"

// The output's temporary file, if it then has one, is removed.
void emergency_prepare(const struct output *output);
