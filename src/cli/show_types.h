// What the main command does for types: selects them, orders them, and prints each in the view that
// was asked for.
#pragma once

#include "cli/run.h"
#include "report/ranking.h"

enum format {
    FORMAT_TEXT,
    FORMAT_JSON,
    FORMAT_HTML,
    FORMAT_ASSERTS,
    FORMAT_PATCH,
    FORMAT_SOURCE,
};

struct show_options {
    bool is_long, is_hex, expands, reorders, shows_summary, shows_conflicts, shows_generated;
    bool lists_variables;
    bool hides_vftables;
    number_list offsets;
    uint64_t top, cache_line; // 0 if not given
    enum sort_key sort_key;   // SORT_KEY_COUNT if not given
    enum format format;
};

// The parts of a report that the view needs, and no more, since each takes time.
struct report_options report_options_for(struct run *run, const struct show_options *options);

void show_types(struct run *run, const struct show_options *options);
