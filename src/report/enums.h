// All that is shown about an enum, as plain data.
#pragma once

#include "model/type.h"
#include "report/json_writer.h"

struct enum_report {
    const char *name;
    const char *underlying_type; // NULL where the debug info does not give it
    uint64_t size;               // or UNKNOWN
    const struct enumerator *enumerators;
    size_t enumerator_count;
    bool is_signed;
};

typedef VECTOR(struct enum_report) enum_report_list;

// In decimal, with the enum's sign.
void text_add_enumerator_value(struct text *text, const struct enum_report *report, uint64_t value);

// Adds the key "enums" to the open object, unless there are none.
void write_enums(struct json *json, const enum_report_list *enums);
