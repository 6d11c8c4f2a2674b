#include "report/read.h"

#include "report/write.h"

#include <ctype.h>
#include <json-c/json.h>

enum {
    MAX_JSON_DEPTH = 4200, // two levels for each of the deepest type's
};

// Remembers the first key that is missing or of the wrong type, so that reading can just go on.
struct reader {
    struct arena *arena;
    const char *bad_key;
};

static void release_json(json_object *object)
{
    json_object_put(object);
}
DEFINE_AUTO(json_object, release_json)

static void refuse(struct reader *reader, const char *key)
{
    reader->bad_key = reader->bad_key ? reader->bad_key : key;
}

// NULL for a key that is absent or null.
static json_object *field(struct reader *reader, json_object *object, const char *key,
                          json_type type)
{
    json_object *value = NULL;

    if (json_object_object_get_ex(object, key, &value) && value &&
        !json_object_is_type(value, type)) {
        refuse(reader, key);
        return NULL;
    }
    return value;
}

static void require(struct reader *reader, json_object *object, const char *key)
{
    if (!json_object_object_get_ex(object, key, NULL))
        refuse(reader, key);
}

static const char *string_or(struct reader *reader, json_object *object, const char *key,
                             const char *otherwise)
{
    json_object *value = field(reader, object, key, json_type_string);

    return value ? arena_strdup(reader->arena, json_object_get_string(value)) : otherwise;
}

static const char *needed_string(struct reader *reader, json_object *object, const char *key)
{
    const char *value = string_or(reader, object, key, NULL);

    if (!value)
        refuse(reader, key);
    return value ? value : "";
}

static uint64_t number_or(struct reader *reader, json_object *object, const char *key,
                          uint64_t otherwise)
{
    json_object *value = field(reader, object, key, json_type_int);

    if (value && (uint64_t)json_object_get_int64(value) > 8 * MAX_TYPE_SIZE)
        refuse(reader, key);
    return value ? (uint64_t)json_object_get_int64(value) : otherwise;
}

static int64_t signed_or(struct reader *reader, json_object *object, const char *key,
                         int64_t otherwise)
{
    json_object *value = field(reader, object, key, json_type_int);

    return value ? json_object_get_int64(value) : otherwise;
}

static bool flag(struct reader *reader, json_object *object, const char *key)
{
    return json_object_get_boolean(field(reader, object, key, json_type_boolean));
}

// The index of the key's value among the space-separated `words`.
static unsigned choice(struct reader *reader, json_object *object, const char *key,
                       const char *words, unsigned otherwise)
{
    const char *value = string_or(reader, object, key, NULL);

    for (unsigned index = 0; value && *words; index++) {
        size_t length = strcspn(words, " ");

        if (strlen(value) == length && starts_with(words, value))
            return index;
        words += length + (words[length] != '\0');
    }
    if (value)
        refuse(reader, key);
    return otherwise;
}

static enum basis read_basis(struct reader *reader, json_object *object, const char *key,
                             bool is_known)
{
    return choice(reader, object, key, "unknown stated vtable derived",
                  is_known ? BASIS_DERIVED : BASIS_UNKNOWN);
}

typedef void element_reader(struct reader *reader, json_object *object, void *element);

static void *read_list(struct reader *reader, json_object *object, const char *key, size_t size,
                       element_reader *read, size_t *count)
{
    json_object *list = field(reader, object, key, json_type_array);

    *count = list ? json_object_array_length(list) : 0;

    char *elements = arena_alloc(reader->arena, *count * size);
    for (size_t i = 0; i < *count; i++)
        read(reader, json_object_array_get_idx(list, i), elements + i * size);
    return elements;
}

#define READ_LIST(reader, object, key, array, count, read) \
    ((array) = read_list(reader, object, key, sizeof *(array), read, &(count)))

static void read_name(struct reader *reader, json_object *value, void *element)
{
    bool is_string = json_object_is_type(value, json_type_string);

    *(const char **)element =
        is_string ? arena_strdup(reader->arena, json_object_get_string(value)) : "?";
}

static const char *without_qualifiers(const char *type)
{
    type = starts_with(type, "const ") ? type + strlen("const ") : type;
    return starts_with(type, "volatile ") ? type + strlen("volatile ") : type;
}

static void read_row(struct reader *reader, json_object *object, void *element)
{
    struct report_row *row = element;
    json_object *value = field(reader, object, "discriminant", json_type_int);

    require(reader, object, "offset");
    needed_string(reader, object, "kind");
    row->kind = choice(reader, object, "kind",
                       "member vfptr padding vbptr vtordisp base virtual_base variant", ROW_MEMBER);
    row->name = row->kind >= ROW_VTORDISP ? needed_string(reader, object, "name")
                                          : string_or(reader, object, "name", NULL);
    row->offset = number_or(reader, object, "offset", UNKNOWN);
    row->size = number_or(reader, object, "size", number_or(reader, object, "type_size", UNKNOWN));
    row->bit_offset = number_or(reader, object, "bit_offset", UNKNOWN);
    row->bit_size = number_or(reader, object, "bit_size", 0);
    row->basis = read_basis(reader, object, "basis", row->offset != UNKNOWN);
    row->type = string_or(reader, object, "type", row->kind == ROW_MEMBER ? "?" : NULL);
    row->canonical_type = string_or(reader, object, "canonical_type", NULL);
    row->readable_type = string_or(reader, object, "readable_type", NULL);
    if (row->type && flag(reader, object, "class_type"))
        row->class_name = without_qualifiers(report_row_type(row));
    row->is_opaque = flag(reader, object, "opaque");
    row->is_union = flag(reader, object, "union");
    row->is_twin = flag(reader, object, "twin");
    row->is_requested = flag(reader, object, "requested");
    row->is_synchronizer = flag(reader, object, "synchronizer");
    row->is_addressable = !row->bit_size && !flag(reader, object, "hidden");
    row->inner_padding_bits = number_or(reader, object, "inner_padding_bits", 0);
    row->vtable_offset = signed_or(reader, object, "vtable_offset", 0);
    row->has_value = value != NULL;
    row->value = value ? json_object_get_uint64(value) : 0;
    READ_LIST(reader, object, "rows", row->rows, row->row_count, read_row);
}

static void read_slot(struct reader *reader, json_object *object, void *element)
{
    struct report_slot *slot = element;
    unsigned kind = choice(reader, object, "kind",
                           "function complete_dtor deleting_dtor pure deleted unused", 0);
    bool is_callable = kind <= SLOT_DELETING_DESTRUCTOR;
    // A baseline leaves out both purity and adjustments.
    bool may_be_pure = json_object_object_get_ex(object, "pure", NULL) ||
                       !json_object_object_get_ex(object, "this_adjust", NULL);

    *slot = (struct report_slot){
        .role = choice(reader, object, "dtor", "none complete deleting",
                       is_callable ? kind : SLOT_FUNCTION),
        .state = !is_callable  ? STATE_PURE + (kind - SLOT_DELETING_DESTRUCTOR - 1)
                 : may_be_pure ? STATE_MAYBE_PURE
                               : STATE_CALLABLE,
        .class_name = needed_string(reader, object, "class"),
        .name = needed_string(reader, object, "name"),
        .signature = needed_string(reader, object, "signature"),
        .this_adjust = signed_or(reader, object, "this_adjust", UNKNOWN_ADJUSTMENT),
        .is_virtual_thunk = flag(reader, object, "vcall"),
        .is_covariant = json_object_object_get_ex(object, "result_adjust", NULL),
        .result_is_virtual = flag(reader, object, "result_vbase"),
        .result_adjust = signed_or(reader, object, "result_adjust", UNKNOWN_ADJUSTMENT),
        .thunk = flag(reader, object, "vtordispex") ? THUNK_VTORDISPEX
                 : flag(reader, object, "vtordisp") ? THUNK_VTORDISP
                                                    : THUNK_PLAIN,
    };
}

static void read_offset(struct reader *reader, json_object *object, void *element)
{
    *(struct vtable_offset *)element =
        (struct vtable_offset){needed_string(reader, object, "name"),
                               choice(reader, object, "kind", "vbase vcall", 0) == 1,
                               signed_or(reader, object, "value", UNKNOWN_ADJUSTMENT),
                               signed_or(reader, object, "position", UNKNOWN_ADJUSTMENT)};
}

static void read_vftable(struct reader *reader, json_object *object, void *element)
{
    struct report_vftable *table = element;

    table->name = string_or(reader, object, "name", "$vftable@");
    table->vfptr_offset = number_or(reader, object, "vfptr_offset", UNKNOWN);
    table->basis = read_basis(reader, object, "basis",
                              field(reader, object, "slots", json_type_array) != NULL);
    table->has_rtti = flag(reader, object, "rtti");
    READ_LIST(reader, object, "offsets", table->offsets, table->offset_count, read_offset);
    READ_LIST(reader, object, "slots", table->slots, table->slot_count, read_slot);
}

static void read_number(struct reader *reader, json_object *value, void *element)
{
    (void)reader;
    *(int64_t *)element = json_object_is_type(value, json_type_int) ? json_object_get_int64(value)
                                                                    : UNKNOWN_ADJUSTMENT;
}

static void read_vbtable(struct reader *reader, json_object *object, void *element)
{
    struct vbtable *table = element;

    table->name = needed_string(reader, object, "name");
    table->owner = string_or(reader, object, "class", "?");
    table->vbptr_offset = number_or(reader, object, "vbptr_offset", UNKNOWN);
    READ_LIST(reader, object, "entries", table->entries, table->entry_count, read_number);
    READ_LIST(reader, object, "bases", table->bases, table->base_count, read_name);
}

static const struct microsoft_tables *read_microsoft_tables(struct reader *reader,
                                                            json_object *object)
{
    if (!json_object_object_get_ex(object, "vbtables", NULL))
        return NULL;

    struct microsoft_tables *tables = ARENA_NEW(reader->arena, struct microsoft_tables);
    tables->vbptr_offset = number_or(reader, object, "vbptr_offset", UNKNOWN);
    READ_LIST(reader, object, "vbtables", tables->vbtables, tables->vbtable_count, read_vbtable);
    READ_LIST(reader, object, "this_adjustors", tables->adjustors, tables->adjustor_count,
              read_number);
    return tables;
}

static void read_placement(struct reader *reader, json_object *object, void *element)
{
    *(struct report_placement *)element = (struct report_placement){
        string_or(reader, object, "name", NULL), needed_string(reader, object, "declaration"),
        number_or(reader, object, "bit_offset", 0), number_or(reader, object, "bit_size", 0),
        flag(reader, object, "moved")};
}

static const struct report_reorder *read_reorder(struct reader *reader, json_object *object,
                                                 uint64_t size)
{
    struct report_reorder *reorder = ARENA_NEW(reader->arena, struct report_reorder);
    json_object *order = field(reader, object, "reorder", json_type_object);
    uint64_t savings = number_or(reader, object, "savings", UNKNOWN);

    order = order ? order : field(reader, object, "smaller_order", json_type_object);
    reorder->refusal =
        string_or(reader, object, "reorder_refusal",
                  savings > size || size == UNKNOWN ? "its snapshot holds no order" : NULL);
    reorder->size = reorder->refusal ? size : size - savings;
    reorder->is_proven = !order || flag(reader, order, "proven");
    READ_LIST(reader, order, "members", reorder->members, reorder->count, read_placement);
    return reorder;
}

static void read_arm_gap(struct reader *reader, json_object *object, void *element)
{
    const char *inside = string_or(reader, object, "inside", NULL);

    *(struct arm_gap *)element = (struct arm_gap){
        string_or(reader, object, "after", inside),
        inside != NULL,
        number_or(reader, object, "offset", 0),
        {number_or(reader, object, "bytes", 0), number_or(reader, object, "bits", 0)}};
}

static const struct arm_padding *read_each_arm(struct reader *reader, json_object *type,
                                               const struct report *report)
{
    json_object *object = field(reader, type, "each_arm", json_type_object);
    struct arm_padding arms = {.bytes = report->padding.bytes, .deep = report->deep_padding};

    if (object && json_object_object_length(object)) {
        arms.bytes = number_or(reader, object, "padding_bytes", UNKNOWN);
        arms.deep = (struct padding){number_or(reader, object, "deep_padding_bytes", UNKNOWN),
                                     number_or(reader, object, "deep_padding_bits", UNKNOWN)};
        READ_LIST(reader, object, "gaps", arms.gaps, arms.gap_count, read_arm_gap);
    }
    return object ? arena_copy(reader->arena, &arms, sizeof arms) : NULL;
}

static void read_type(struct reader *reader, json_object *object, void *element)
{
    struct report *report = element;
    json_object *conflict = field(reader, object, "conflict", json_type_object);

    require(reader, object, "size");
    require(reader, object, "padding_bytes");
    require(reader, object, "rows");
    report->name = needed_string(reader, object, "name");
    report->kind = choice(reader, object, "kind", "struct class union", RECORD_STRUCT);
    report->language = choice(reader, object, "language", "other c c++ rust go", LANGUAGE_OTHER);
    report->target = string_or(reader, object, "target", "unknown");
    report->size = number_or(reader, object, "size", UNKNOWN);
    report->align = number_or(reader, object, "align", UNKNOWN);
    report->align_basis = read_basis(reader, object, "align_basis", report->align != UNKNOWN);
    report->path = report->file = string_or(reader, object, "file", NULL);
    report->line = (uint32_t)number_or(reader, object, "line", 0);
    report->is_system = flag(reader, object, "system");
    report->unit = string_or(reader, conflict, "unit", NULL);
    report->source_name = string_or(reader, object, "source_name", NULL);
    report->padding = (struct padding){number_or(reader, object, "padding_bytes", UNKNOWN),
                                       number_or(reader, object, "padding_bits", UNKNOWN)};
    report->deep_padding =
        (struct padding){number_or(reader, object, "deep_padding_bytes", UNKNOWN),
                         number_or(reader, object, "deep_padding_bits", UNKNOWN)};
    report->each_arm = read_each_arm(reader, object, report);
    report->readable_name = string_or(reader, object, "readable_name", NULL);
    report->has_vftables = json_object_object_get_ex(object, "vftables", NULL);
    report->may_hide_vftables =
        report->has_vftables && !field(reader, object, "vftables", json_type_array);
    report->microsoft = read_microsoft_tables(reader, object);
    report->reorder = read_reorder(reader, object, report->size);
    READ_LIST(reader, object, "aliases", report->aliases, report->alias_count, read_name);
    READ_LIST(reader, object, "rows", report->rows, report->row_count, read_row);
    READ_LIST(reader, object, "vftables", report->vftables, report->vftable_count, read_vftable);
    READ_LIST(reader, object, "own_virtuals", report->own_virtuals, report->own_virtual_count,
              read_name);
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
    struct reader reader = {arena, NULL};
    struct report *types;
    size_t count;

    PASS(parse(trim(bytes), &document));
    if (!strings_equal(string_or(&reader, document, "format", NULL), "layoutdump"))
        return with_cure(error_new(ERROR_INPUT, "is JSON, but not a layoutdump snapshot"));

    int64_t version = signed_or(&reader, document, "version", 0);
    if (version > SNAPSHOT_VERSION)
        return error_with_cure(
            error_new(ERROR_INPUT,
                      "has format version %lld, which is newer than this layoutdump's %d",
                      (long long)version, SNAPSHOT_VERSION),
            "upgrade layoutdump");
    if (version < 1 || !field(&reader, document, "types", json_type_array))
        refuse(&reader, version < 1 ? "version" : "types");
    READ_LIST(&reader, document, "types", types, count, read_type);
    if (reader.bad_key)
        return with_cure(error_new(
            ERROR_DAMAGED, "damaged snapshot: a \"%s\" is missing or invalid", reader.bad_key));

    input = arena_strdup(arena, input);
    ARRAY_EACH (report, types, count) {
        report->input = input;
        VECTOR_PUSH(reports, report);
    }
    return NULL;
}
