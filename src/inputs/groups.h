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

// A library may make a typedef `void` outside itself, as glibc does with _IO_lock_t. A pointer to
// it is still the same member, so a layout is known by either of two keys.
struct layout_keys {
    uint64_t meant, written;
};

struct layout_keys layout_keys_of(const char *name, const struct shape *shape);

// Zeroed if the hit has no definition.
struct layout_keys layout_keys_of_hit(struct inputs *inputs, struct hit hit);

// Adds the hit's layout to the selection unless it is there. Returns false if it has no definition,
// and sets `*is_filtered` if the query's filters turned it away.
bool groups_choose(struct grouper *grouper, struct hit hit, bool is_named, bool *is_filtered);

struct selected *groups_add(struct grouper *grouper, struct selected group);

// Records that an input has the type, if the query asks for that.
void groups_note_input(struct grouper *grouper, struct selected *group, uint64_t id,
                       const char *name);

// Gives `group` the aliases, places and inputs of a stored type that is the same.
void groups_merge(struct grouper *grouper, struct selected *group, const struct selected *stored);

// Returns the longer list.
const struct report_place *place_list_add(const struct report_place *list,
                                          struct report_place place, struct arena *arena);

// Attaches aliases, and numbers the layouts that share a name. Releases the grouper's memory.
void groups_finish(struct grouper *grouper);

int compare_selected_by_name(const void *a, const void *b);
