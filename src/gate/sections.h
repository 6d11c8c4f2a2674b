// Finds the sections of the rules file that apply to each type.
//
// Trying every section on every type would cost their product. So each pattern is looked up once
// (see base/prefilter.h), and each section then visits only the types that its patterns found.
#pragma once

#include "gate/rules.h"
#include "gate/system_types.h"

struct section_match {
    struct rule *rule;
    struct report_place place; // the file by which it applies; the path is NULL if any will do
    const struct section_match *next; // in the order of the file
};

struct type_sections {
    const struct section_match *matches;
    bool is_incidental; // see system_types.h; a [rule] that asks for the type clears it
    bool is_exempt;     // a section would apply, but for its exclude-source
};

// `headings` and `result` run in step with `chosen`. Marks the selectors that have matched.
void match_sections(struct rules *rules, struct inputs *inputs, const selection *chosen,
                    const report_list *headings, const struct repository *repository,
                    struct type_sections *result, struct arena *arena);
