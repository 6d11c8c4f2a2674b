// The state of checking one type, which the files of the rules share.
#pragma once

#include "gate/check.h"
#include "gate/holes.h"
#include "gate/sections.h"

struct type_check {
    struct check *check;
    struct checked_type *type;
    const struct report *report;
    struct position position; // for the findings of the section that is being applied

    // What the sections and the command line add up to.
    struct min_savings min_savings;
    bool allows_growth, counts_each_arm, counts_deep, counts_bits, wants_same_layout;

    hole_list holes;
    struct padding accepted; // the sum of the accepted holes
    bool accepts_all;
    const char *reason; // for what is accepted
};

// Applies the command line's rules and the sections. The caller frees the holes.
void apply_limits(struct type_check *state);

// Adds "'NAME' CLAIM" to the type's findings.
struct finding *add_finding(struct check *check, struct checked_type *type, enum rule_kind rule,
                            struct position position, const char *claim);

// At the line of one of the type's own members, if that is known. `row` may be NULL.
struct position member_position(const struct checked_type *type, const struct report_row *row);

// How to make the type smaller, or NULL.
const char *describe_moves(const struct report *report, struct arena *arena);

// The member or base that holds the byte at `offset`, looking into anonymous members; or NULL.
const struct report_row *own_row_at(const struct report *report, uint64_t offset);
