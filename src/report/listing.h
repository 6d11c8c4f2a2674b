// A listing: a type as a declaration in its own language, for --format source.
//
// Unlike a report's rows it nests as the source does, and it has a row for every gap, also for
// those that only one arm of a union has. Positions are in bits from the start of the whole object.
#pragma once

#include "base/arena.h"
#include "base/text.h"
#include "layout/spans.h"
#include "model/type.h"

enum listing_kind {
    LISTING_MEMBER,
    LISTING_HIDDEN, // a vfptr, or anything else that the source does not declare
    LISTING_BASE,
    LISTING_VARIANT,
    LISTING_HOLE,
    LISTING_TAIL,
    LISTING_TEXT, // an enumerator
};

struct listing_row {
    enum listing_kind kind;
    const char *text;    // the whole line; or the opening one, where there is a body
    const char *closing; // the line that ends the body; NULL without one
    const char *label;   // a line to go before it, such as "private:"; or NULL
    const char *note;    // or NULL

    // Declarations that only keep the offsets (see layout/reproduce.h); or NULL.
    const char *filler, *last_filler; // before the row, and at the end of its body

    uint64_t start, bits;     // each may be UNKNOWN
    uint64_t body_bits;       // that the rows describe: in an array, its first element
    struct bit_span arm_tail; // what an arm leaves of the longest arm of its union

    bool is_bit_field;
    bool is_named;     // a member with a name, whose own gaps are only deep padding
    bool is_twin;      // see layout/gaps.h
    bool has_arms;     // its rows are alternatives
    bool is_elsewhere; // its rows have no place in the object, as those of a struct pointed to
    bool is_moved;     // by the proposed order
    bool is_in_arm;    // a gap that another arm uses

    struct listing_row *rows;
    size_t row_count;
};

struct listing {
    struct listing_row whole;
    uint64_t size;
    struct padding padding; // of this order of the members
    bool is_reordered;
    bool is_under_pragma; // it stands between `#pragma pack(push, 1)` and its `pop`
};

// Adds the rows of the gaps, but none for the bits in `uncertain`, which something may be using.
void listing_add_gaps(struct listing *listing, span_list *uncertain, struct arena *arena);

// As a report counts it: a member with a name is solid.
struct padding listing_count_padding(const struct listing *listing);

// Adds a name to a comment, which it must neither end nor, as Rust allows, open again.
void text_add_commented(struct text *text, const char *name);
