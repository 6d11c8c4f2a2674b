// Moves the lines of members inside their class.
#pragma once

#include "advice/patch/class_body.h"
#include "advice/reorder.h"

// An edit that waits until the whole type is known to be safe.
struct pending_edit {
    struct source_file *file;
    struct edit edit;
};

typedef VECTOR(struct pending_edit) pending_edit_list;

// The members' new positions are set. Returns NULL, or why the moves cannot be made safely.
const char *plan_line_moves(const struct class_body *body, const struct reordering *order,
                            pending_edit_list *edits);
