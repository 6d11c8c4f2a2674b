// Folds definitions into distinct layouts. Copies of a record can differ in what does not matter to
// a layout, such as their compiler, their line, or whether a base was defined in the same unit.
#pragma once

#include "inputs/lookup.h"

struct grouper {
    struct inputs *inputs;
    const struct query *query;
    struct map by_layout;
    selection *chosen;
};

// Adds the hit's layout to the selection unless it is there. Returns false if it has no definition,
// and sets `*is_filtered` if the query's filters turned it away.
bool groups_choose(struct grouper *grouper, struct hit hit, bool is_named, bool *is_filtered);

struct selected *groups_add(struct grouper *grouper, struct selected group);

// Attaches aliases, and numbers the layouts that share a name. Releases the grouper's memory.
void groups_finish(struct grouper *grouper);

int compare_selected_by_name(const void *a, const void *b);
