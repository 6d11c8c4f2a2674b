#include "report/tables.h"

static void write_slot(struct json *json, const struct report_slot *full)
{
    // Whether a function is pure, and so whether it has a thunk, is not always known under gcc.
    struct report_slot plain = {.role = full->role,
                                .class_name = full->class_name,
                                .name = full->name,
                                .signature = full->signature};
    const struct report_slot *slot = json->is_stable ? &plain : full;

    json_begin_object(json, NULL);
    json_string(json, "kind", slot_kind_name(slot));
    json_string(json, "class", slot->class_name);
    json_string(json, "name", slot->name);
    json_string(json, "signature", slot->signature);
    if (!json->is_stable)
        json_signed(json, "this_adjust", slot->this_adjust);
    json_flag(json, "vcall", slot->is_virtual_thunk);
    json_flag(json, "vtordisp", slot->thunk != THUNK_PLAIN);
    json_flag(json, "vtordispex", slot->thunk == THUNK_VTORDISPEX);
    if (slot->is_covariant)
        json_signed(json, "result_adjust", slot->result_adjust);
    json_flag(json, "result_vbase", slot->result_is_virtual);
    if (slot->role != SLOT_FUNCTION)
        json_string(json, "dtor", slot->role == SLOT_COMPLETE_DESTRUCTOR ? "complete" : "deleting");
    if (slot->state == STATE_MAYBE_PURE)
        json_literal(json, "pure", "null");
    json_end_object(json);
}

static void write_offsets(struct json *json, const struct report_vftable *table)
{
    json_boolean(json, "rtti", table->has_rtti);
    json_begin_list(json, "offsets");
    ARRAY_EACH (offset, table->offsets, table->offset_count) {
        json_begin_object(json, NULL);
        json_string(json, "kind", offset->is_vcall ? "vcall" : "vbase");
        json_string(json, "name", offset->name);
        json_signed(json, "value", offset->value);
        json_signed(json, "position", offset->position);
        json_end_object(json);
    }
    json_end_list(json);
    json_break(json);
}

static void write_table_contents(struct json *json, const struct report_vftable *table)
{
    if (!json->is_stable)
        write_offsets(json, table);
    json_begin_list(json, "slots");
    ARRAY_EACH (slot, table->slots, table->slot_count)
        write_slot(json, slot);
    json_end_list(json);
}

static void write_vftables(struct json *json, const struct report *report)
{
    json_break(json);
    if (report->may_hide_vftables) {
        json_literal(json, "vftables", "null");
        return;
    }
    json_begin_list(json, "vftables");
    ARRAY_EACH (table, report->vftables, report->vftable_count) {
        json_begin_object(json, NULL);
        json_string(json, "name", table->name);
        json_unsigned(json, "vfptr_offset", table->vfptr_offset);
        if (!json->is_stable)
            json_string(json, "basis", basis_name(table->basis));
        if (table->basis == BASIS_UNKNOWN)
            json_literal(json, "slots", "null");
        else
            write_table_contents(json, table);
        json_end_object(json);
    }
    json_end_list(json);
    if (report->own_virtual_count && !json->is_stable)
        json_strings(json, "own_virtuals", report->own_virtuals, report->own_virtual_count);
}

static void write_numbers(struct json *json, const char *key, const int64_t *numbers, size_t count)
{
    json_literal(json, key, "[");
    for (size_t i = 0; i < count; i++) {
        text_add(json->out, i ? ", " : "");
        if (numbers[i] == UNKNOWN_ADJUSTMENT)
            text_add(json->out, "null");
        else
            text_add_signed(json->out, numbers[i]);
    }
    text_add_char(json->out, ']');
}

static void write_microsoft_tables(struct json *json, const struct microsoft_tables *tables)
{
    write_numbers(json, "this_adjustors", tables->adjustors, tables->adjustor_count);
    json_break(json);
    if (tables->vbtable_count)
        json_unsigned(json, "vbptr_offset", tables->vbptr_offset);
    json_begin_list(json, "vbtables");
    ARRAY_EACH (table, tables->vbtables, tables->vbtable_count) {
        json_begin_object(json, NULL);
        json_string(json, "name", table->name);
        json_unsigned(json, "vbptr_offset", table->vbptr_offset);
        write_numbers(json, "entries", table->entries, table->entry_count);
        json_string(json, "class", table->owner);
        json_strings(json, "bases", table->bases, table->base_count);
        json_strings(json, "added_by", table->adders, table->adder_count);
        write_numbers(json, "added_at", table->adder_offsets, table->adder_offset_count);
        json_end_object(json);
    }
    json_end_list(json);
}

void report_write_tables(struct json *json, const struct report *report)
{
    if (report->has_vftables)
        write_vftables(json, report);
    if (report->microsoft && !json->is_stable)
        write_microsoft_tables(json, report->microsoft);
    else if (report->has_vftables && !json->is_stable && ends_with(report->target, "-msvc"))
        json_literal(json, "vbtables", report->may_hide_vftables ? "null" : "[]");
}

enum basis json_read_basis(struct json_reader *reader, json_object *object, const char *key,
                           bool is_known)
{
    return json_choice(reader, object, key, "unknown stated vtable derived",
                       is_known ? BASIS_DERIVED : BASIS_UNKNOWN);
}

static void read_slot(struct json_reader *reader, json_object *object, void *element)
{
    struct report_slot *slot = element;
    unsigned kind = json_choice(reader, object, "kind",
                                "function complete_dtor deleting_dtor pure deleted unused", 0);
    bool is_callable = kind <= SLOT_DELETING_DESTRUCTOR;
    // A baseline leaves out both purity and adjustments.
    bool may_be_pure = json_object_object_get_ex(object, "pure", NULL) ||
                       !json_object_object_get_ex(object, "this_adjust", NULL);

    *slot = (struct report_slot){
        .role = json_choice(reader, object, "dtor", "none complete deleting",
                            is_callable ? kind : SLOT_FUNCTION),
        .state = !is_callable  ? STATE_PURE + (kind - SLOT_DELETING_DESTRUCTOR - 1)
                 : may_be_pure ? STATE_MAYBE_PURE
                               : STATE_CALLABLE,
        .class_name = json_needed_string(reader, object, "class"),
        .name = json_needed_string(reader, object, "name"),
        .signature = json_needed_string(reader, object, "signature"),
        .this_adjust = json_signed_or(reader, object, "this_adjust", UNKNOWN_ADJUSTMENT),
        .is_virtual_thunk = json_is_true(reader, object, "vcall"),
        .is_covariant = json_object_object_get_ex(object, "result_adjust", NULL),
        .result_is_virtual = json_is_true(reader, object, "result_vbase"),
        .result_adjust = json_signed_or(reader, object, "result_adjust", UNKNOWN_ADJUSTMENT),
        .thunk = json_is_true(reader, object, "vtordispex") ? THUNK_VTORDISPEX
                 : json_is_true(reader, object, "vtordisp") ? THUNK_VTORDISP
                                                            : THUNK_PLAIN,
    };
}

static void read_offset(struct json_reader *reader, json_object *object, void *element)
{
    *(struct vtable_offset *)element =
        (struct vtable_offset){json_needed_string(reader, object, "name"),
                               json_choice(reader, object, "kind", "vbase vcall", 0) == 1,
                               json_signed_or(reader, object, "value", UNKNOWN_ADJUSTMENT),
                               json_signed_or(reader, object, "position", UNKNOWN_ADJUSTMENT)};
}

static void read_vftable(struct json_reader *reader, json_object *object, void *element)
{
    struct report_vftable *table = element;

    table->name = json_string_or(reader, object, "name", "$vftable@");
    table->vfptr_offset = json_number_or(reader, object, "vfptr_offset", UNKNOWN);
    table->basis = json_read_basis(reader, object, "basis",
                                   json_field(reader, object, "slots", json_type_array) != NULL);
    table->has_rtti = json_is_true(reader, object, "rtti");
    JSON_READ_LIST(reader, object, "offsets", table->offsets, table->offset_count, read_offset);
    JSON_READ_LIST(reader, object, "slots", table->slots, table->slot_count, read_slot);
}

static void read_number(struct json_reader *reader, json_object *value, void *element)
{
    (void)reader;
    *(int64_t *)element = json_object_is_type(value, json_type_int) ? json_object_get_int64(value)
                                                                    : UNKNOWN_ADJUSTMENT;
}

static void read_vbtable(struct json_reader *reader, json_object *object, void *element)
{
    struct vbtable *table = element;

    table->name = json_needed_string(reader, object, "name");
    table->owner = json_string_or(reader, object, "class", "?");
    table->vbptr_offset = json_number_or(reader, object, "vbptr_offset", UNKNOWN);
    JSON_READ_LIST(reader, object, "entries", table->entries, table->entry_count, read_number);
    JSON_READ_LIST(reader, object, "bases", table->bases, table->base_count, json_read_string);
    JSON_READ_LIST(reader, object, "added_by", table->adders, table->adder_count, json_read_string);
    JSON_READ_LIST(reader, object, "added_at", table->adder_offsets, table->adder_offset_count,
                   read_number);
}

static const struct microsoft_tables *read_microsoft_tables(struct json_reader *reader,
                                                            json_object *object)
{
    if (!json_object_object_get_ex(object, "this_adjustors", NULL))
        return NULL;

    struct microsoft_tables *tables = ARENA_NEW(reader->arena, struct microsoft_tables);
    tables->vbptr_offset = json_number_or(reader, object, "vbptr_offset", UNKNOWN);
    JSON_READ_LIST(reader, object, "vbtables", tables->vbtables, tables->vbtable_count,
                   read_vbtable);
    JSON_READ_LIST(reader, object, "this_adjustors", tables->adjustors, tables->adjustor_count,
                   read_number);
    return tables;
}

void report_read_tables(struct json_reader *reader, json_object *object, struct report *report)
{
    report->has_vftables = json_object_object_get_ex(object, "vftables", NULL);
    report->may_hide_vftables =
        report->has_vftables && !json_field(reader, object, "vftables", json_type_array);
    report->microsoft = read_microsoft_tables(reader, object);
    JSON_READ_LIST(reader, object, "vftables", report->vftables, report->vftable_count,
                   read_vftable);
    JSON_READ_LIST(reader, object, "own_virtuals", report->own_virtuals, report->own_virtual_count,
                   json_read_string);
}
