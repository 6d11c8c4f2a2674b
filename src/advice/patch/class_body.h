// Finds a record in its source, and each member's statement in the record.
//
// The file may have changed since the build, and gcc records no checksum of it. So the source has
// to agree with the debug info in all that can be compared: each member's name on its line, its
// type, its bounds and its width, and no member besides.
#pragma once

#include "advice/patch/source_tree.h"
#include "advice/patch/statements.h"
#include "base/arena.h"
#include "layout/shape.h"

struct written_member {
    const struct member *member;
    uint32_t statement;
    uint32_t name;         // its token; 0 if it is anonymous or comes from a macro
    uint32_t new_position; // in the proposed order
};

// The caller sets the first four fields, and zeroes the rest.
struct class_body {
    struct source_tree *tree;
    const struct record *record;
    struct shapes *shapes;
    struct arena *arena; // for the reasons that are returned

    struct source_file *file;
    bool may_be_edited; // the caller has found the file to be newer than the build
    uint32_t open;      // the `{`
    statement_list statements;
    VECTOR(struct written_member) members; // in their present order, without the vfptr
};

// One after the other, these find the file and then the record in it. Each returns NULL, or why the
// source cannot be used.
const char *class_body_open(struct class_body *body);
const char *class_body_read(struct class_body *body);
void class_body_free(struct class_body *body);

// "Box" for ns::Box<int>.
static inline struct span class_stem(const char *name)
{
    return part_stem(name_last_part(span_of(name), NULL));
}

bool is_constructor(const struct class_body *body, const struct statement *statement);

// Whether the body declares one that is neither defaulted nor deleted.
bool class_body_has_constructor(const struct class_body *body);

// What a message calls the member at this present position.
const char *class_body_label(const struct class_body *body, size_t position);
