#include "report/read.h"

#include "report/json_reader.h"
#include "report/tables.h"
#include "report/write.h"

#include <ctype.h>

enum {
    MAX_JSON_DEPTH = 4200, // two levels for each of the deepest type's
};

static void release_json(json_object *object)
{
    json_object_put(object);
}
DEFINE_AUTO(json_object, release_json)

static const char *without_qualifiers(const char *type)
{
    type = starts_with(type, "const ") ? type + strlen("const ") : type;
    return starts_with(type, "volatile ") ? type + strlen("volatile ") : type;
}

static void read_row(struct json_reader *reader, json_object *object, void *element)
{
    struct report_row *row = element;
    json_object *value = json_field(reader, object, "discriminant", json_type_int);

    json_require(reader, object, "offset");
    json_needed_string(reader, object, "kind");
    row->kind =
        json_choice(reader, object, "kind",
                    "member vfptr padding vbptr vtordisp base virtual_base variant", ROW_MEMBER);
    row->name = row->kind >= ROW_VTORDISP ? json_needed_string(reader, object, "name")
                                          : json_string_or(reader, object, "name", NULL);
    row->offset = json_number_or(reader, object, "offset", UNKNOWN);
    row->size = json_number_or(reader, object, "size",
                               json_number_or(reader, object, "type_size", UNKNOWN));
    row->bit_offset = json_number_or(reader, object, "bit_offset", UNKNOWN);
    row->bit_size = json_number_or(reader, object, "bit_size", 0);
    row->basis = json_read_basis(reader, object, "basis", row->offset != UNKNOWN);
    row->type = json_string_or(reader, object, "type", row->kind == ROW_MEMBER ? "?" : NULL);
    row->canonical_type = json_string_or(reader, object, "canonical_type", NULL);
    row->readable_type = json_string_or(reader, object, "readable_type", NULL);
    if (row->type && json_is_true(reader, object, "class_type"))
        row->class_name = without_qualifiers(report_row_type(row));
    row->is_opaque = json_is_true(reader, object, "opaque");
    row->is_union = json_is_true(reader, object, "union");
    row->is_twin = json_is_true(reader, object, "twin");
    row->has_reversed_bytes = json_is_true(reader, object, "reversed_bytes");
    row->is_requested = json_is_true(reader, object, "requested");
    row->is_synchronizer = json_is_true(reader, object, "synchronizer");
    row->is_addressable = !row->bit_size && !json_is_true(reader, object, "hidden");
    row->inner_padding_bits = json_number_or(reader, object, "inner_padding_bits", 0);
    row->inner_layout = strtoull(json_string_or(reader, object, "inner_layout", "0"), NULL, 16);
    row->line = (uint32_t)json_number_or(reader, object, "line", 0);
    row->vtable_offset = json_signed_or(reader, object, "vtable_offset", 0);
    row->value = json_string_or(reader, object, "discriminant_text", NULL);
    if (value && !row->value)
        row->value = arena_strdup(reader->arena, json_object_get_string(value));
    JSON_READ_LIST(reader, object, "rows", row->rows, row->row_count, read_row);
}

static void read_arm_gap(struct json_reader *reader, json_object *object, void *element)
{
    const char *inside = json_string_or(reader, object, "inside", NULL);

    *(struct arm_gap *)element = (struct arm_gap){
        json_string_or(reader, object, "after", inside),
        inside != NULL,
        json_number_or(reader, object, "offset", 0),
        {json_number_or(reader, object, "bytes", 0), json_number_or(reader, object, "bits", 0)}};
}

static const struct arm_padding *read_each_arm(struct json_reader *reader, json_object *type,
                                               const struct report *report)
{
    json_object *object = json_field(reader, type, "each_arm", json_type_object);
    struct arm_padding arms = {.bytes = report->padding.bytes, .deep = report->deep_padding};

    if (object && json_object_object_length(object)) {
        arms.bytes = json_number_or(reader, object, "padding_bytes", UNKNOWN);
        arms.deep = (struct padding){json_number_or(reader, object, "deep_padding_bytes", UNKNOWN),
                                     json_number_or(reader, object, "deep_padding_bits", UNKNOWN)};
        JSON_READ_LIST(reader, object, "gaps", arms.gaps, arms.gap_count, read_arm_gap);
    }
    return object ? arena_copy(reader->arena, &arms, sizeof arms) : NULL;
}

static void read_place(struct json_reader *reader, json_object *object, void *element)
{
    const char *file = json_needed_string(reader, object, "file");

    *(struct report_place *)element =
        (struct report_place){file, json_string_or(reader, object, "path", file),
                              (uint32_t)json_number_or(reader, object, "line", 0), NULL};
}

static const struct report_place *read_places(struct json_reader *reader, json_object *object)
{
    struct report_place *places;
    size_t count;

    JSON_READ_LIST(reader, object, "declared_in", places, count, read_place);
    for (size_t i = 1; i < count; i++)
        places[i - 1].next = &places[i];
    return count ? places : NULL;
}

static const struct report_locks *read_locks(struct json_reader *reader, json_object *object)
{
    json_object *pair = json_field(reader, object, "nearest_locks", json_type_object);
    struct report_locks *locks = ARENA_NEW(reader->arena, struct report_locks);

    if (pair)
        *locks =
            (struct report_locks){{json_needed_string(reader, pair, "first"),
                                   json_number_or(reader, pair, "first_offset", 0)},
                                  {json_needed_string(reader, pair, "second"),
                                   json_number_or(reader, pair, "second_offset", 0)},
                                  json_number_or(reader, pair, "shared_line", 1),
                                  json_number_or(reader, pair, "target_line", MAX_SHARED_LINE)};
    return json_object_object_get_ex(object, "nearest_locks", NULL) ? locks : NULL;
}

static void read_type(struct json_reader *reader, json_object *object, void *element)
{
    struct report *report = element;
    json_object *conflict = json_field(reader, object, "conflict", json_type_object);

    json_require(reader, object, "size");
    json_require(reader, object, "padding_bytes");
    json_require(reader, object, "rows");
    report->name = json_needed_string(reader, object, "name");
    report->kind = json_choice(reader, object, "kind", "struct class union", RECORD_STRUCT);
    report->language =
        json_choice(reader, object, "language", "other c c++ rust go", LANGUAGE_OTHER);
    report->target = json_string_or(reader, object, "target", "unknown");
    report->size = json_number_or(reader, object, "size", UNKNOWN);
    report->align = json_number_or(reader, object, "align", UNKNOWN);
    report->align_basis = json_read_basis(reader, object, "align_basis", report->align != UNKNOWN);
    report->file = json_string_or(reader, object, "file", NULL);
    report->path = report->file ? json_string_or(reader, object, "path", report->file) : NULL;
    report->other_places = read_places(reader, object);
    report->locks = read_locks(reader, object);
    report->line = (uint32_t)json_number_or(reader, object, "line", 0);
    report->is_system = json_is_true(reader, object, "system");
    report->unit = json_string_or(reader, conflict, "unit", NULL);
    report->source_name = json_string_or(reader, object, "source_name", NULL);
    report->padding = (struct padding){json_number_or(reader, object, "padding_bytes", UNKNOWN),
                                       json_number_or(reader, object, "padding_bits", UNKNOWN)};
    report->deep_padding =
        (struct padding){json_number_or(reader, object, "deep_padding_bytes", UNKNOWN),
                         json_number_or(reader, object, "deep_padding_bits", UNKNOWN)};
    report->each_arm = read_each_arm(reader, object, report);
    report->readable_name = json_string_or(reader, object, "readable_name", NULL);
    report_read_tables(reader, object, report);
    report->reorder = report_read_reorder(reader, object, report->size);
    JSON_READ_LIST(reader, object, "aliases", report->aliases, report->alias_count,
                   json_read_string);
    JSON_READ_LIST(reader, object, "rows", report->rows, report->row_count, read_row);
}

// An editor may add a byte-order mark.
static struct bytes trim(struct bytes bytes)
{
    uint64_t start = bytes_start_with(bytes, "\xef\xbb\xbf", 3) ? 3 : 0;

    while (start < bytes.size && isspace(bytes.data[start]))
        start++;
    while (bytes.size > start && isspace(bytes.data[bytes.size - 1]))
        bytes.size--;
    return bytes_slice(bytes, start, bytes.size - start);
}

bool snapshot_recognize(struct bytes bytes)
{
    return bytes_start_with(trim(bytes), "{", 1);
}

static struct error *with_cure(struct error *error)
{
    return error_with_cure(error,
                           "restore it, or write it again with --format json or --update-baseline");
}

static struct error *parse(struct bytes bytes, json_object **document)
{
    if (bytes.size == 0 || bytes.size > INT32_MAX)
        return with_cure(error_new(ERROR_INPUT, "not a snapshot: it is %s",
                                   bytes.size ? "larger than 2 GiB" : "empty"));

    json_tokener *tokener = json_tokener_new_ex(MAX_JSON_DEPTH);
    *document = json_tokener_parse_ex(tokener, (const char *)bytes.data, (int)bytes.size);
    enum json_tokener_error cause = json_tokener_get_error(tokener);
    size_t end = json_tokener_get_parse_end(tokener);
    size_t line = 1;

    json_tokener_free(tokener);
    if (cause == json_tokener_success && end == bytes.size)
        return NULL;
    for (size_t i = 0; i < end && i < bytes.size; i++)
        line += bytes.data[i] == '\n';
    return with_cure(error_new(ERROR_DAMAGED, "damaged snapshot: %s, at line %zu",
                               cause == json_tokener_continue  ? "it is truncated"
                               : cause == json_tokener_success ? "text follows its end"
                                                               : json_tokener_error_desc(cause),
                               line));
}

struct error *snapshot_read(struct bytes bytes, const char *input, struct arena *arena,
                            report_list *reports)
{
    AUTO(release_json) json_object *document = NULL;
    struct json_reader reader = {arena, NULL};
    struct report *types;
    size_t count;

    PASS(parse(trim(bytes), &document));
    if (!strings_equal(json_string_or(&reader, document, "format", NULL), "layoutdump"))
        return with_cure(error_new(ERROR_INPUT, "is JSON, but not a layoutdump snapshot"));

    int64_t version = json_signed_or(&reader, document, "version", 0);
    if (version > SNAPSHOT_VERSION)
        return error_with_cure(
            error_new(ERROR_INPUT,
                      "has format version %lld, which is newer than this layoutdump's %d",
                      (long long)version, SNAPSHOT_VERSION),
            "upgrade layoutdump");
    if (version < 1 || !json_field(&reader, document, "types", json_type_array))
        json_refuse(&reader, version < 1 ? "version" : "types");
    JSON_READ_LIST(&reader, document, "types", types, count, read_type);
    if (reader.bad_key)
        return with_cure(error_new(
            ERROR_DAMAGED, "damaged snapshot: a \"%s\" is missing or invalid", reader.bad_key));

    input = arena_strdup(arena, input);
    ARRAY_EACH (report, types, count) {
        report->input = input;
        report->tells_namesakes_apart = json_is_true(&reader, document, "tells_namesakes_apart");
        VECTOR_PUSH(reports, report);
    }
    return NULL;
}
