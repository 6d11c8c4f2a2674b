// A baseline holds the types as they were when the team last agreed to them. A type that is no
// worse than there is accepted as it is, so a project can switch the check on before it is clean.
#pragma once

#include "gate/pairing.h"
#include "gate/type_check.h"

// The baseline's partners of one checked type. It has several if several files declare it.
struct partner {
    const struct report *report;
    bool is_renamed;
    const struct partner *next;
};

// Refuses a baseline that was made for other targets than the checked types'.
struct error *baseline_check_targets(const struct check *check) MUST_CHECK;

// Maps the address of each checked report to its partners, and lists the types that have vanished.
void baseline_find_partners(struct check *check, struct map *partners);

// Drops the findings that the baseline excuses, and adds one if the type is worse than there.
void baseline_compare(struct type_check *state, const struct partner *partners);
