// Says which types of a selection each of many patterns stands for, as -t would. The rules file
// uses it, so a name there cannot mean anything other than it does on the command line.
#pragma once

#include "base/prefilter.h"
#include "inputs/inputs.h"

struct pattern_result {
    index_list selected;  // positions in the selection
    bool is_glob;         // no type has it as its name
    bool matches_nothing; // not even a type outside the selection
};

// Fills in one result for each pattern. The caller frees each `selected`.
void inputs_match_patterns(struct inputs *inputs, const selection *chosen,
                           const string_list *patterns, struct pattern_result *results);
