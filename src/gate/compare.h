// What changed from one layout of a type to another. Types are compared without their typedefs and
// in one spelling, so a different compiler is no change.
#pragma once

#include "gate/held_types.h"

enum change_kind {
    CHANGE_ADDED,
    CHANGE_REMOVED,
    CHANGE_MOVED,
    CHANGE_RETYPED,
    CHANGE_RESIZED,
    CHANGE_INSIDE, // of a member, whose own place and size are the same
    CHANGE_OVERRIDDEN,
    CHANGE_OF_TYPE, // its size or alignment
};

const char *change_kind_name(enum change_kind kind);

struct change {
    const char *subject; // "size", "alignment", "member", "base", "slot" and so on
    const char *name;    // NULL for the size and the alignment
    enum change_kind kind;
    const char *before, *after; // NULL on the side where it is absent

    const struct report_row *row; // on the new side; or NULL
    const char *held_type;        // the base or member type whose own change this is; or NULL
    bool is_inherited;            // the row is a base's, so its line is in another class
    bool keeps_bytes;             // it leaves every member's place and size as they were
};

struct comparison {
    struct change *changes;
    size_t count;

    // The change that the others follow from, or NULL if there is none. If it has a `held_type`,
    // then nothing has changed but what this type holds.
    const struct change *origin;
};

// Says whether the type of this name has changed. It is asked about members that have no digest.
typedef bool held_type_test(void *context, const char *name);

// `has_changed` may be NULL.
struct comparison compare_reports(const struct report *before, const struct report *after,
                                  held_type_test *has_changed, void *context, struct arena *arena);

// "member length moved: 8 -> 16"
void text_add_change(struct text *text, const struct change *change);
