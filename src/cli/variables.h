// `layoutdump --variables [SELECT] FILE...`
#pragma once

#include "cli/run.h"
#include "report/ranking.h"

struct variables_view {
    struct page page;
    const struct report_options *wanted; // for the rules of advice
    enum sort_key sort_key;              // SORT_KEY_COUNT if not given
    uint64_t top;                        // or 0
    bool is_json;
};

void show_variables(struct run *run, struct variables_view view);
