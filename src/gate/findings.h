// What `check` concludes, as plain data for the formats.
#pragma once

#include "inputs/inputs.h"

enum rule_kind {
    RULE_REORDER,
    RULE_MAX_PADDING,
    RULE_NO_PADDING,
    RULE_MAX_SIZE,
    RULE_BASELINE,
    RULE_SAME_LAYOUT,
    RULE_NO_FALSE_SHARING,
    RULE_COUNT,
};

// As the options and the output spell it.
static inline const char *rule_name(enum rule_kind rule)
{
    static const char *const names[] = {"reorder",  "max-padding", "no-padding",      "max-size",
                                        "baseline", "same-layout", "no-false-sharing"};

    return names[rule];
}

struct position {
    const char *path; // from the repository's root; the input's name if no file is known
    uint32_t line;    // or 0
};

struct finding {
    enum rule_kind rule;
    const struct checked_type *type;
    struct position position;
    const char *message;
    const char *cure;     // or NULL
    uint64_t excess;      // the bytes by which the rule is missed
    struct finding *next; // of the same type

    // One edit can fail many types. See causes.h.
    const char *held_type; // that would explain it, if that has such a finding too; or NULL
    struct finding *cause; // NULL for a finding that stands for itself
    bool is_instance;      // of the same template as its cause, rather than a holder of it
    const char *followers; // a clause that names the findings folded into this one; or NULL
};

enum verdict_kind {
    VERDICT_PASSED,
    VERDICT_FAILED,
    VERDICT_ACCEPTED, // it breaks a rule, but the baseline or the rules file allows that
    VERDICT_NOT_JUDGED,
    VERDICT_COUNT,
};

struct checked_type {
    const struct report *report;
    const struct selected *selected;
    const struct section_match *sections; // of the rules file, that apply to it
    struct position position;

    enum verdict_kind verdict;
    struct finding *findings; // only if it failed
    const char *acceptance;   // why a finding was dropped; or NULL
    const char *obstacle;     // why a rule could not be applied; or NULL
    const char *improvement;  // since the baseline; or NULL
    const char *old_name;     // in the baseline, if that is another; or NULL
};

typedef VECTOR(struct finding *) finding_list;
