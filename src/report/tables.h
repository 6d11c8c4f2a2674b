// A report's vftables and vbtables, to and from the JSON object of its type.
#pragma once

#include "report/json_reader.h"
#include "report/json_writer.h"
#include "report/report.h"

void report_write_tables(struct json *json, const struct report *report);
void report_read_tables(struct json_reader *reader, json_object *object, struct report *report);

// A baseline leaves the basis out, and a fact that `is_known` there counts as derived.
enum basis json_read_basis(struct json_reader *reader, json_object *object, const char *key,
                           bool is_known);
