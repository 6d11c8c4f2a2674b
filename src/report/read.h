// Reads a snapshot or a baseline back into reports.
#pragma once

#include "report/report.h"

// Whether the bytes start as a JSON object does.
bool snapshot_recognize(struct bytes bytes);

// Appends all the types or none. They live in `arena`, and have `input` as their origin.
struct error *snapshot_read(struct bytes bytes, const char *input, struct arena *arena,
                            report_list *reports) MUST_CHECK;
