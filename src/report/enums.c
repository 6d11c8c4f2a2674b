#include "report/enums.h"

void text_add_enumerator_value(struct text *text, const struct enum_report *report, uint64_t value)
{
    if (report->is_signed)
        text_add_signed(text, (int64_t)value);
    else
        text_add_unsigned(text, value);
}

// json_unsigned would take the largest value for an unknown one.
static void write_enumerators(struct json *json, const struct enum_report *report)
{
    json_begin_list(json, "enumerators");
    ARRAY_EACH (enumerator, report->enumerators, report->enumerator_count) {
        json_begin_object(json, NULL);
        json_string(json, "name", enumerator->name);
        json_literal(json, "value", "");
        text_add_enumerator_value(json->out, report, enumerator->value);
        json_end_object(json);
    }
    json_end_list(json);
}

void write_enums(struct json *json, const enum_report_list *enums)
{
    if (enums->count == 0)
        return;
    json_begin_list(json, "enums");
    VECTOR_EACH (report, enums) {
        json_begin_object(json, NULL);
        json_string(json, "name", report->name);
        json_unsigned(json, "size", report->size);
        json_string(json, "underlying_type", report->underlying_type);
        json_boolean(json, "signed", report->is_signed);
        write_enumerators(json, report);
        json_end_object(json);
    }
    json_end_list(json);
}
