// What --update-baseline writes.
#pragma once

#include "gate/check.h"
#include "report/json_writer.h"

// Makes the checked types the check's baseline. Under a selection, the entries that have no partner
// among them stay. Returns how many of those there are.
size_t baseline_update(struct check *check);

// Ends the snapshot into which the caller has written each type of the baseline.
void baseline_end(struct json *json, const report_list *baseline);
