// How to write a C record so that a compiler gives it the offsets that it has.
//
// Debug info records where members landed, but not packing, nor bit-fields without a name. So the
// members alone may compile to something else, and the declaration needs more:
//
//   a at 0, b at 1       struct { char a; int b; } __attribute__((packed));
//   a at 0, b at 8       struct { int a; unsigned int : 32; int b; };
//
// This replays the compiler's placement, and adds an attribute or a filler only where the replay
// goes astray. The result need not be what the author wrote. Where the alignment of a member's type
// is one of several, the result holds for each of them.
#pragma once

#include "layout/shape.h"

struct planned_member {
    uint64_t start, bits;  // within the record
    uint64_t unit_size;    // of a bit-field's type; 0 for other members
    align_set align;       // of its type
    uint64_t wanted_align; // that the debug info gives it, or 0
    bool is_anonymous;     // so that it can have no attribute
    bool is_flexible;      // so that nothing can follow it

    // The plan.
    bool is_packed;
    uint64_t aligned;   // for an alignment attribute, or 0
    const char *filler; // declarations to go before it, or NULL
};

struct record_plan {
    const struct shape *shape;
    uint64_t size;
    struct planned_member *members; // in the order of declaration
    size_t count;
    unsigned *array_count; // numbers the arrays that fill large gaps, whose names must differ
    bool is_under_pragma; // `#pragma pack(1)`, which packs it and overrides its members' attributes
    bool is_nested;       // in the record that is listed

    // The plan.
    bool is_packed;
    uint64_t aligned;
    const char *filler; // to go after the last member
    align_set align;    // that results
    bool needs_pragma;  // the attribute does not pack bit-fields under Microsoft's rules
};

// Returns false where no declaration can do it, as when the members of a struct overlap.
bool plan_record(struct record_plan *plan, struct arena *arena);
