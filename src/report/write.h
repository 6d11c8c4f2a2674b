// Reports as JSON, written type by type. docs/formats.md describes the keys.
#pragma once

#include "report/json_writer.h"
#include "report/ranking.h"

enum {
    SNAPSHOT_VERSION = 1,
};

enum snapshot_style {
    SNAPSHOT_FULL,
    SNAPSHOT_WITH_REORDER, // "reorder" is there even where it is null
    SNAPSHOT_STABLE,       // a baseline: nothing that a moved line or another compiler would change
};

// Opens the list of types. The caller ends that list, and may add more keys before the end.
void snapshot_begin(struct json *json);
void snapshot_write_type(struct json *json, const struct report *report, enum snapshot_style style);
void snapshot_write_rows(struct json *json, const char *key, const struct report_row *rows,
                         size_t count);
void snapshot_write_totals(struct json *json, const ranking *ranked);
void snapshot_end(struct json *json);
