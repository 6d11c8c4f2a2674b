#include "report/gate_facts.h"

#include <inttypes.h>

void report_write_places(struct json *json, const struct report_place *places)
{
    if (!places)
        return;
    json_break(json);
    json_begin_list(json, "declared_in");
    for (const struct report_place *place = places; place; place = place->next) {
        json_begin_object(json, NULL);
        json_string(json, "file", place->file);
        if (!strings_equal(place->path, place->file))
            json_string(json, "path", place->path);
        if (place->line)
            json_unsigned(json, "line", place->line);
        json_end_object(json);
    }
    json_end_list(json);
}

void report_write_locks(struct json *json, const struct report_locks *locks)
{
    if (!locks)
        return;
    if (!locks->shared_line) {
        json_literal(json, "nearest_locks", "null");
        return;
    }
    json_break(json);
    json_begin_object(json, "nearest_locks");
    json_string(json, "first", locks->first.path);
    json_unsigned(json, "first_offset", locks->first.offset);
    json_string(json, "second", locks->second.path);
    json_unsigned(json, "second_offset", locks->second.offset);
    json_unsigned(json, "shared_line", locks->shared_line);
    json_unsigned(json, "target_line", locks->target_line);
    json_end_object(json);
}

// As text, since many readers of JSON round a 64-bit number.
void report_write_digest(struct json *json, const char *key, uint64_t digest)
{
    if (!digest)
        return;
    json_literal(json, key, "");
    text_printf(json->out, "\"%016" PRIx64 "\"", digest);
}
