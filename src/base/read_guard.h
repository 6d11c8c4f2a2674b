// Keeps a run from writing its result over a file that it has read. Such a file can be named in
// many ways (in a list, a directory, a thin archive, a debug link), so the guard does not predict
// them: it is told of every file that is opened.
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

// Call it before any thread starts. NULL guards nothing.
void read_guard_set(const struct stat *output);

// Any thread may call it.
void read_guard_note(const struct stat *opened);

bool read_guard_was_read(void);
