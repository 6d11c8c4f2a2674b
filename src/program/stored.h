// Types that come from snapshots. They are selected and shown as those from objects are, but hold
// only what was written, so they cannot be opened further.
#pragma once

#include "program/groups.h"

void stored_add_file(struct program *program, const struct file *file);

// Chooses by `pattern`, else by `text` in the name, else everything. Returns whether any was found.
bool stored_choose(struct grouper *grouper, const struct pattern *pattern, const char *text,
                   bool *is_filtered);

// Drops the stored types that an earlier input has too.
void stored_fold(struct program *program, selection *chosen);

struct report *stored_report(const struct selected *selected, const struct wishes *wishes,
                             struct arena *arena);
