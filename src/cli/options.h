// The command line, parsed. Options may stand before or after files, and are never abbreviated,
// so that a new option cannot change what an old script means.
#pragma once

#include "gate/rules.h"
#include "inputs/inputs.h"
#include "report/ranking.h"

enum command {
    COMMAND_SHOW,
    COMMAND_LOCATE,
    COMMAND_CHECK,
    COMMAND_DIFF,
    COMMAND_CENSUS,
    COMMAND_TRACE,
    COMMAND_REPLAY,
    COMMAND_COUNT,
};

enum format {
    FORMAT_TEXT,
    FORMAT_JSON,
    FORMAT_HTML,
    FORMAT_ASSERTS,
    FORMAT_SARIF,
    FORMAT_GITHUB,
    FORMAT_JUNIT,
    FORMAT_CHROME,
};

enum color {
    COLOR_AUTO,
    COLOR_ALWAYS,
    COLOR_NEVER,
};

struct options {
    string_list paths;
    string_list extra_paths; // --types-from
    struct query query;
    struct locate_options locate;

    enum command command;
    enum format format;
    const char *output_path;
    uint64_t threads;
    bool walks, verifies_index;
    bool hides_vftables;
    bool shows_generated;
    bool is_hex, is_long, expands, reorders, shows_summary, shows_conflicts;
    bool has_offset, has_sort_key;
    uint64_t offset;
    uint64_t top, cache_line; // 0 if not given
    enum sort_key sort_key;
    enum color color;

    struct limits limits;
    const char *baseline_path, *rules_path;
    bool updates_baseline;

    uint64_t process; // or 0
    const char *core_path;
    string_list assertions;
    uint64_t interval;     // in nanoseconds; 0 if not given
    uint64_t sample_count; // or UNKNOWN
    bool lists_instances;

    string_list functions;
    uint64_t depth; // or 0
    bool shows_objects, shows_counters;

    bool wants_help, wants_version;
};

struct error *options_parse(int count, char **arguments, struct options *options) MUST_CHECK;
void options_free(struct options *options);
