#include "report/write.h"

static void write_member(struct json *json, const struct report_row *row)
{
    json_string(json, "type", json->is_stable && row->name ? report_row_type(row) : row->type);
    json_unsigned(json, "offset", row->offset);
    if (row->bit_size) {
        json_unsigned(json, "bit_offset", row->bit_offset);
        json_unsigned(json, "bit_size", row->bit_size);
    }
    json_unsigned(json, row->bit_size ? "type_size" : "size", row->size);
    json_flag(json, "class_type", row->class_name != NULL);
    report_write_digest(json, "inner_layout", row->inner_layout);
    json_flag(json, "reversed_bytes", row->has_reversed_bytes);
    if (json->is_stable)
        return;
    json_optional_string(json, "canonical_type", row->canonical_type);
    if (row->line)
        json_unsigned(json, "line", row->line);
    json_flag(json, "hidden", !row->is_addressable && !row->bit_size);
    if (row->inner_padding_bits)
        json_unsigned(json, "inner_padding_bits", row->inner_padding_bits);
    json_flag(json, "union", row->is_union);
    json_flag(json, "twin", row->is_twin);
    json_optional_string(json, row->is_pointed_to ? "points_to" : "holds", row->linked_type);
    json_flag(json, "synchronizer", row->is_synchronizer);
    if (row->part)
        json_unsigned(json, "part", row->part - 1);
}

static void write_row(struct json *json, const struct report_row *row)
{
    json_begin_object(json, NULL);
    json_string(json, "kind", row_kind_name(row->kind));
    if (row->kind != ROW_VFPTR && row->kind != ROW_VBPTR && row->kind != ROW_PADDING)
        json_string(json, "name", row->name);
    if (row->kind == ROW_MEMBER) {
        write_member(json, row);
    } else {
        json_unsigned(json, "offset", row->offset);
        json_unsigned(json, "size", row->size);
    }
    if (row->kind == ROW_VIRTUAL_BASE && !json->is_stable) {
        json_string(json, "basis", basis_name(row->basis));
        json_signed(json, "vtable_offset", row->vtable_offset ? row->vtable_offset : INT64_MIN);
    }
    if (row->kind == ROW_VARIANT) {
        json_literal(json, "discriminant", row->value ? row->value : "null");
        // Many readers of JSON, ours among them, cut a number off at 64 bits.
        if (row->value && strlen(row->value) >= strlen("18446744073709551616"))
            json_string(json, "discriminant_text", row->value);
    }
    if (!json->is_stable)
        json_optional_string(json, "readable_type", row->readable_type);
    json_flag(json, "opaque", row->is_opaque);
    json_flag(json, "requested", row->is_requested);
    if (report_row_is_box(row) || row->row_count)
        snapshot_write_rows(json, "rows", row->rows, row->row_count);
    json_end_object(json);
}

void snapshot_write_rows(struct json *json, const char *key, const struct report_row *rows,
                         size_t count)
{
    json_begin_list(json, key);
    ARRAY_EACH (row, rows, count)
        write_row(json, row);
    json_end_list(json);
}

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

static void write_generated(struct json *json, const struct report *report)
{
    json_break(json);
    json_begin_list(json, "generated");
    ARRAY_EACH (item, report->generated, report->generated_count) {
        json_begin_object(json, NULL);
        json_string(json, "kind", item->kind);
        json_string(json, "name", item->name);
        json_optional_string(json, "variant", item->variant);
        json_boolean(json, "implicit", item->is_implicit);
        json_string(json, "symbol", item->symbol);
        json_unsigned(json, "size", item->size);
        json_end_object(json);
    }
    json_end_list(json);
}

static void write_paths(struct json *json, const struct report *report)
{
    json_break(json);
    json_begin_list(json, "at");
    ARRAY_EACH (path, report->paths, report->path_count) {
        json_begin_object(json, NULL);
        json_string(json, "path", path->path);
        json_string(json, "type", path->type);
        json_unsigned(json, "remainder", path->remainder);
        json_unsigned(json, "offset", path->offset);
        json_end_object(json);
    }
    json_end_list(json);
}

// It is empty where the arms add nothing, as in every type without a union.
static void write_each_arm(struct json *json, const struct report *report)
{
    const struct arm_padding *arms = report->each_arm;

    json_begin_object(json, "each_arm");
    if (arms->gap_count || arms->bytes != report->padding.bytes) {
        json_unsigned(json, "padding_bytes", arms->bytes);
        json_unsigned(json, "deep_padding_bytes", arms->deep.bytes);
        json_unsigned(json, "deep_padding_bits", arms->deep.bits);
        json_begin_list(json, "gaps");
        ARRAY_EACH (gap, arms->gaps, arms->gap_count) {
            json_begin_object(json, NULL);
            json_string(json, gap->is_inside ? "inside" : "after", gap->member);
            json_unsigned(json, "offset", gap->offset);
            json_unsigned(json, "bytes", gap->unused.bytes);
            json_unsigned(json, "bits", gap->unused.bits);
            json_end_object(json);
        }
        json_end_list(json);
    }
    json_end_object(json);
}

void snapshot_write_totals(struct json *json, const ranking *ranked)
{
    struct ranking_totals totals = ranking_add_up(ranked);

    json_begin_object(json, "totals");
    json_unsigned(json, "types", ranked->count);
    json_unsigned(json, "size", totals.measures[SORT_SIZE]);
    json_unsigned(json, "padding_bytes", totals.measures[SORT_PADDING]);
    json_unsigned(json, "deep_padding_bytes", totals.measures[SORT_DEEP]);
    json_unsigned(json, "savings", totals.measures[SORT_SAVINGS]);
    json_unsigned(json, "types_with_unknowns", totals.with_unknowns);
    json_end_object(json);
}

static void write_origin(struct json *json, const struct report *report)
{
    json_string(json, "align_basis", basis_name(report->align_basis));
    json_optional_string(json, "readable_name", report->readable_name);
    json_optional_string(json, "source_name", report->source_name);
    json_string(json, "file", report->file);
    json_unsigned(json, "line", report->line ? report->line : UNKNOWN);
    json_flag(json, "system", report->is_system);
    if (!strings_equal(report->path, report->file)) {
        json_break(json);
        json_string(json, "path", report->path);
    }
    if (report->layout_count < 2)
        return;
    json_break(json);
    json_begin_object(json, "conflict");
    json_unsigned(json, "number", report->layout_number);
    json_unsigned(json, "count", report->layout_count);
    json_string(json, "input", report->input);
    json_string(json, "unit", report->unit);
    json_end_object(json);
}

void snapshot_write_type(struct json *json, const struct report *report, enum snapshot_style style)
{
    json->is_stable = style == SNAPSHOT_STABLE;
    json_begin_object(json, NULL);
    json_string(json, "name", report->name);
    json_strings(json, "aliases", report->aliases, report->alias_count);
    json_string(json, "kind", record_kind_name(report->kind));
    if (!json->is_stable)
        json_string(json, "language", language_name(report->language));
    json_string(json, "target", report->target);
    json_break(json);
    json_unsigned(json, "size", report->size);
    json_unsigned(json, "align", report->align);
    if (!json->is_stable)
        write_origin(json, report);
    report_write_places(json, report->other_places);
    json_break(json);
    json_unsigned(json, "padding_bytes", report->padding.bytes);
    json_unsigned(json, "padding_bits", report->padding.bits);
    json_unsigned(json, "deep_padding_bytes", report->deep_padding.bytes);
    json_unsigned(json, "deep_padding_bits", report->deep_padding.bits);
    if (report->each_arm)
        write_each_arm(json, report);
    if (!json->is_stable)
        report_write_locks(json, report->locks);
    json_break(json);
    snapshot_write_rows(json, "rows", report->rows, report->row_count);
    if (report->has_vftables)
        write_vftables(json, report);
    if (report->microsoft && !json->is_stable)
        write_microsoft_tables(json, report->microsoft);
    else if (report->has_vftables && !json->is_stable && ends_with(report->target, "-msvc"))
        json_literal(json, "vbtables", report->may_hide_vftables ? "null" : "[]");
    if (report->has_generated)
        write_generated(json, report);
    if (report->reorder && !json->is_stable)
        report_write_reorder(json, report->reorder, report->size, style == SNAPSHOT_WITH_REORDER);
    if (report->paths)
        write_paths(json, report);
    if (report->match_count && !json->is_stable)
        json_strings(json, "matches", report->matches, report->match_count);
    if (report->cache_line)
        json_unsigned(json, "cache_line", report->cache_line);
    json_end_object(json);
}

void snapshot_begin(struct json *json)
{
    json_begin_object(json, NULL);
    json_string(json, "format", "layoutdump");
    json_unsigned(json, "version", SNAPSHOT_VERSION);
    json_begin_list(json, "types");
}

void snapshot_end(struct json *json)
{
    json_end_object(json);
    text_add_char(json->out, '\n');
}
