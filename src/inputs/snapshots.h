// Types that come from snapshots. They are selected and shown as those from objects are, but hold
// only what was written, so they cannot be opened further.
#pragma once

#include "inputs/groups.h"

void snapshots_add_file(struct inputs *inputs, const struct file *file);

// How well a pattern matches a name in a snapshot, from worst to best.
enum stored_match {
    STORED_NONE,
    STORED_BY_GLOB,
    STORED_LOOSELY,
    STORED_EXACTLY,
};

enum stored_match match_stored_name(const struct store *store, const struct pattern *pattern,
                                    const char *name);

// Chooses one stored type. Returns false if the query's filters turn it away.
bool snapshots_add(struct grouper *grouper, const struct report *report, bool is_named);

// Chooses by `pattern`, else by `text` in the name, else everything. Returns whether any was found.
bool snapshots_choose(struct grouper *grouper, const struct pattern *pattern, const char *text,
                      bool *is_filtered);

// Merges each stored type that another input has too into that one.
void snapshots_fold(struct grouper *grouper);

struct report *snapshots_report(const struct selected *selected,
                                const struct report_options *wanted, struct arena *arena);
