// Reports as JSON, written type by type. docs/formats.md describes the keys.
#pragma once

#include "snapshot/json_writer.h"
#include "snapshot/report.h"

enum {
    SNAPSHOT_VERSION = 1,
};

// Leaves the list of types open.
void snapshot_begin(struct json *json);
void snapshot_write_type(struct json *json, const struct report *report);
void snapshot_end(struct json *json);
