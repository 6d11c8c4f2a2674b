#include "report/write.h"

#include "report/tables.h"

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
    report_write_tables(json, report);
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
