#include "report/report.h"

#include "base/hash.h"

#include <string.h>

const char *row_kind_name(enum row_kind kind)
{
    static const char *const names[] = {
        [ROW_MEMBER] = "member",
        [ROW_VFPTR] = "vfptr",
        [ROW_PADDING] = "padding",
        [ROW_VBPTR] = "vbptr",
        [ROW_VTORDISP] = "vtordisp",
        [ROW_BASE] = "base",
        [ROW_VIRTUAL_BASE] = "virtual_base",
        [ROW_VARIANT] = "variant",
    };

    return names[kind];
}

const char *slot_kind_name(const struct report_slot *slot)
{
    static const char *const roles[] = {"function", "complete_dtor", "deleting_dtor"};

    switch (slot->state) {
    case STATE_PURE:
        return "pure";
    case STATE_DELETED:
        return "deleted";
    case STATE_UNUSED:
        return "unused";
    default:
        return roles[slot->role];
    }
}

const char *language_name(enum language language)
{
    static const char *const names[] = {
        [LANGUAGE_OTHER] = "other", [LANGUAGE_C] = "c",   [LANGUAGE_CXX] = "c++",
        [LANGUAGE_RUST] = "rust",   [LANGUAGE_GO] = "go",
    };

    return names[language];
}

static uint64_t mix_rows(uint64_t hash, const struct report_row *rows, size_t count)
{
    ARRAY_EACH (row, rows, count) {
        if (row->kind ==
            ROW_PADDING) // it follows from the rest, and releases differ in how much they see
            continue;
        hash = hash_mix(hash_mix_string(hash + row->kind, row->name),
                        row->bit_size ? row->bit_offset : row->offset);
        if (report_row_is_box(row))
            hash = mix_rows(hash, row->rows, row->row_count);
        else
            hash = hash_mix(hash_mix_string(hash + row->bit_size, report_row_type(row)), row->size);
    }
    return hash;
}

uint64_t report_signature(const struct report *report)
{
    uint64_t hash =
        hash_mix(hash_mix_string(hash_string(report->name), report->target), report->size);

    ARRAY_EACH (table, report->vftables, report->vftable_count)
        ARRAY_EACH (slot, table->slots, table->slot_count)
            hash = hash_mix_string(hash, slot->signature);
    return mix_rows(hash, report->rows, report->row_count);
}

static int compare_reports(const void *a, const void *b)
{
    const struct report *first = *(struct report *const *)a;
    const struct report *second = *(struct report *const *)b;
    int order = strcmp(first->name, second->name);

    order = order ? order : COMPARE(first->size, second->size);
    return order ? order : COMPARE(report_signature(first), report_signature(second));
}

void report_list_sort(report_list *reports)
{
    VECTOR_SORT(reports, compare_reports);
}
