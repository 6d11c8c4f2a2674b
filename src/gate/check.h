// Judges types by the rules and a baseline. It returns findings and prints nothing.
//
//   check_select    the types, and the sections of the rules file that apply to each   sections.c
//   check_judge     each type against its rules                                        limits.c
//                   ... and against its partner in the baseline                        baseline.c
//                   the inputs against each other same_layout.c findings that follow from others
//                   are folded into those             causes.c
#pragma once

#include "gate/findings.h"
#include "gate/repository.h"
#include "gate/rules.h"

struct check {
    // The caller sets these.
    struct inputs *inputs;
    struct query query;           // a copy, whose lists stay the caller's
    struct limits limits;         // from the command line
    struct advice_options advice; // likewise
    uint64_t cache_line;          // 0 for the target's
    bool wants_vtables;           // for a baseline that is to be written
    struct rules rules;
    report_list baseline;
    struct repository repository;

    selection chosen; // the types below, and those that are then skipped
    VECTOR(struct checked_type) types;
    report_list reports;   // of those types
    finding_list findings; // those that could save the most come first
    size_t counts[VERDICT_COUNT];
    struct omissions omissions;
    string_list vanished; // from the baseline
    bool has_several_targets;
    bool has_nothing_to_compare; // for --same-layout
    struct arena arena;
};

void check_free(struct check *check);

// "'point'", or "'point' (TARGET)" where the check has several targets.
const char *quoted_type_name(const struct check *check, const struct report *report,
                             struct arena *arena);

// Adds a problem if nothing is left to check.
void check_select(struct check *check, problem_list *problems);

void check_judge(struct check *check);

// Adds a problem for each pattern that matched nothing, and if no type could be judged.
void check_report_gaps(const struct check *check, problem_list *problems);

// The path of a rules file above the current directory or above the types' source, which was
// probably meant to be in force; or NULL. The caller frees it.
char *find_unused_rules(const struct check *check);

// The same as check_report_gaps, for --source, --exclude and --exclude-source alone.
void report_unmatched_filters(const struct query *query, problem_list *problems);
