// The command line, parsed. Options may stand before or after files, and are never abbreviated,
// so that a new option cannot change what an old script means.
#pragma once

#include "program/program.h"

enum command {
    COMMAND_SHOW,
    COMMAND_LOCATE,
    COMMAND_COUNT,
};

enum format {
    FORMAT_TEXT,
    FORMAT_JSON,
};

struct options {
    enum command command;
    string_list inputs;
    string_list extra_inputs; // --types-from
    struct query query;
    struct locate_options locate;

    enum format format;
    const char *output_path;
    uint64_t threads;
    bool walks;
    bool hides_vftables;
    bool shows_generated;
    bool is_hex;

    bool wants_help, wants_version;
};

struct error *options_parse(int count, char **arguments, struct options *options) MUST_CHECK;
void options_free(struct options *options);
