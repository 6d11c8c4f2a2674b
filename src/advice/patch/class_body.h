// Finds a record in its source, and each member's statement in the record.
//
// The file may have changed since the build, and gcc records no checksum of it. So the source has
// to agree with the debug info in all that can be compared: each member's name on its line, its
// type, its bounds and its width, and no member besides.
#pragma once

#include "advice/patch/statements.h"
#include "base/arena.h"
#include "layout/shape.h"

struct written_member {
    const struct member *member;
    uint32_t statement;
    uint32_t name;         // its token; 0 if it is anonymous or comes from a macro
    uint32_t new_position; // in the proposed order
};

struct class_body {
    struct source_file *file;
    const struct record *record;
    struct shapes *shapes;
    struct arena *arena; // for the reasons that are returned
    bool may_be_edited;  // the file is newer than the build

    uint32_t open; // the `{`
    statement_list statements;
    VECTOR(struct written_member) members; // in their present order, without the vfptr
};

// The first five fields are set. Returns NULL, or why the source cannot be trusted.
const char *class_body_read(struct class_body *body);
void class_body_free(struct class_body *body);

// "Box" for ns::Box<int>.
static inline struct span class_stem(const char *name)
{
    return part_stem(name_last_part(span_of(name), NULL));
}

// What a message calls the member at this present position.
const char *class_body_label(const struct class_body *body, size_t position);
