// Types that come from snapshots. They are selected and shown as those from objects are, but hold
// only what was written, so they cannot be opened further.
#pragma once

#include "inputs/groups.h"

void snapshots_add_file(struct inputs *inputs, const struct file *file);

// Chooses by `pattern`, else by `text` in the name, else everything. Returns whether any was found.
bool snapshots_choose(struct grouper *grouper, const struct pattern *pattern, const char *text,
                      bool *is_filtered);

// Drops the stored types that an earlier input has too.
void snapshots_fold(struct inputs *inputs, selection *chosen);

struct report *snapshots_report(const struct selected *selected,
                                const struct report_options *wanted, struct arena *arena);
