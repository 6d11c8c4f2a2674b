// Runs a program without a shell, in a temporary folder that is gone afterwards.
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "base/vector.h"
#include "binary/file.h"

struct child_run {
    const string_list *command;
    const char *input; // its standard input
    bool makes_file;   // "-o PATH" is appended

    bool has_succeeded;
    struct text messages; // all that it printed
    struct file *file;    // what it wrote at PATH, if it succeeded
};

void child_run_free(struct child_run *run);

// Fails only where the program cannot be started. A signal that would end this program ends the
// child first, and takes effect once the folder has been removed.
struct error *child_run(struct child_run *run) MUST_CHECK;
