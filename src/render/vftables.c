// Vftables, adjustors and the virtual base table, in MSVC's notation.
#include "render/diagram.h"

enum {
    VBI_NAME_WIDTH = 16,
    VBI_NUMBER_WIDTH = 8,
};

static void add_adjustment(struct page *page, const char *what, int64_t amount)
{
    bool is_known = amount != UNKNOWN_ADJUSTMENT;

    page_add(page, what);
    page_add(page, amount > 0 || (amount == 0 && what[0] == ';') || (!is_known && what[0] == ';')
                       ? "+="
                       : "-=");
    page_add_signed(page, is_known && amount < 0 ? -amount : amount, 0);
}

static void draw_slot(struct page *page, const struct report_slot *slot, size_t index)
{
    text_printf(page->out, "%2zu\t| &", index);
    if (slot->this_adjust != 0 || slot->is_virtual_thunk || slot->is_covariant) {
        page_add(page, slot->is_virtual_thunk ? "(vcall) " : "");
        add_adjustment(page, "thunk: this", slot->this_adjust);
        page_add(page, "; goto ");
    }
    page_add_name(page, slot->class_name);
    page_add(page, "::");
    page_add_name(page, slot->role == SLOT_FUNCTION              ? slot->name
                        : slot->role == SLOT_COMPLETE_DESTRUCTOR ? "{dtor}"
                                                                 : "__delDtor");
    if (slot->is_covariant)
        add_adjustment(page, "; result", slot->result_adjust);
    page_add(page, slot->result_is_virtual ? " (vbase)" : "");
    if (slot->state != STATE_CALLABLE && slot->state != STATE_MAYBE_PURE)
        text_printf(page->out, " (%s)", slot_kind_name(slot));
    page_add(page, "\n");
}

static void draw_table(struct page *page, const struct report *report,
                       const struct report_vftable *table)
{
    page_begin_block(page);
    page_add_name(page, table->name);
    page_add(page, ":\n");
    if (table->basis == BASIS_UNKNOWN) {
        page_add(page, " ?\t| ?\n");
        return;
    }
    if (table == report->vftables && table->has_rtti) {
        page_add(page, "\t| &");
        page_add_name(page, report->name);
        page_add(page, "_meta\n");
    }
    page_add(page, "\t| ");
    page_add_signed(page, offset_between(table->vfptr_offset, 0), 2);
    page_add(page, "\n");
    ARRAY_EACH (offset, table->offsets, table->offset_count) {
        page_add(page, "\t| ");
        page_add_signed(page, offset->value, 2);
        page_add(page, offset->is_vcall ? " (vcall offset " : " (vbase offset ");
        page_add_name(page, offset->name);
        page_add(page, ", at ");
        page_add_signed(page, offset->position, 0);
        page_add(page, ")\n");
    }
    for (size_t i = 0; i < table->slot_count; i++)
        draw_slot(page, &table->slots[i], i);
}

static void draw_virtual_base_info(struct page *page, const struct report *report)
{
    page_add(page, "vbi:\t   class  offset  o.vtbl\n");
    ARRAY_EACH (row, report->rows, report->row_count) {
        if (row->kind != ROW_VIRTUAL_BASE)
            continue;
        for (size_t length = strlen(row->name); length < VBI_NAME_WIDTH; length++)
            page_add(page, " ");
        page_add_name(page, row->name);
        page_add(page, " ");
        page_add_number(page, row->offset, VBI_NUMBER_WIDTH - 1);
        page_add(page, " ");
        page_add_signed(page, row->vtable_offset ? row->vtable_offset : UNKNOWN_ADJUSTMENT,
                        VBI_NUMBER_WIDTH - 1);
        page_add(page, "\n");
    }
}

void draw_vftables(struct page *page, const struct report *report)
{
    bool has_virtual_bases =
        report->row_count && report->rows[report->row_count - 1].kind == ROW_VIRTUAL_BASE;

    ARRAY_EACH (table, report->vftables, report->vftable_count)
        draw_table(page, report, table);
    if (report->own_virtual_count || has_virtual_bases)
        page_begin_block(page);
    // Thunks do all the adjusting in this ABI, so a function never expects a shifted `this`.
    ARRAY_EACH (name, report->own_virtuals, report->own_virtual_count) {
        page_add_name(page, report->name);
        page_add(page, "::");
        page_add_name(page, *name);
        page_add(page, " this adjustor: 0\n");
    }
    if (has_virtual_bases)
        draw_virtual_base_info(page, report);
}
