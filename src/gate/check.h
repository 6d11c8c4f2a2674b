// Judges types by the rules and a baseline. It returns findings and prints nothing.
#pragma once

#include "gate/rules.h"
#include "inputs/inputs.h"

enum verdict_kind {
    VERDICT_PASSED,
    VERDICT_FAILED,
    VERDICT_ACCEPTED, // it breaks a rule, but the baseline or the rules file allows that
    VERDICT_NOT_JUDGED,
    VERDICT_COUNT,
};

struct finding {
    const char *rule; // "reorder", "max-padding", "no-padding", "max-size" or "baseline"
    const char *message;
    const char *cure; // or NULL
};

struct judgement {
    const struct report *report;
    enum verdict_kind verdict;
    const char *remark; // why it is accepted or not judged, or how it has improved; or NULL
    bool has_improved;
    struct finding *findings; // only if it failed
    size_t finding_count;
};

struct check {
    struct limits limits; // from the command line
    struct rules rules;

    report_list baseline;
    const struct store *store; // for matching names

    struct arena arena;
    struct map baseline_by_name, met_names;
    VECTOR(struct judgement) judgements;
    size_t counts[VERDICT_COUNT];
    string_list vanished;
};

void check_free(struct check *check);

// Whether the rules file names this very type, which brings in one from a system header.
bool check_names_type(const struct check *check, const struct report *report);

// Refuses a baseline that was made for other targets than these types'.
struct error *check_use_baseline(struct check *check, const report_list *reports) MUST_CHECK;

// The report must outlive the check.
void check_type(struct check *check, const struct report *report);

// For a run over all types: lists the baseline's types that are gone, and adds a problem for each
// pattern of the rules file that matched nothing.
void check_finish(struct check *check, problem_list *problems);
