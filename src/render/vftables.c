// Vftables, vbtables, adjustors and the list of virtual bases, in MSVC's notation.
#include "render/diagram.h"

#include "model/name.h"

enum {
    VBI_NAME_WIDTH = 16,
    VBI_NUMBER_WIDTH = 8,
};

// A baseline keeps a class's slots, but not its other tables.
static bool is_microsoft(const struct report *report)
{
    return report->microsoft || ends_with(report->target, "-msvc");
}

static void add_adjustment(struct page *page, const char *what, int64_t amount)
{
    bool is_known = amount != UNKNOWN_ADJUSTMENT;

    page_add(page, what);
    page_add(page, amount > 0 || (amount == 0 && what[0] == ';') || (!is_known && what[0] == ';')
                       ? "+="
                       : "-=");
    page_add_signed(page, is_known && amount < 0 ? -amount : amount, 0);
}

static void add_unqualified(struct page *page, const char *name)
{
    page_add_name(page, name_last_part(span_of(name), NULL).start);
}

// Microsoft's ABI has one slot for a destructor, where Itanium's has two.
static void draw_slot(struct page *page, const struct report *report,
                      const struct report_slot *slot, size_t index)
{
    static const char *const thunks[] = {"", "(vtordisp) ", "(vtordispex) "};

    text_printf(page->out, "%2zu\t| &%s", index, thunks[slot->thunk]);
    if (slot->this_adjust != 0 || slot->is_virtual_thunk || slot->is_covariant) {
        page_add(page, slot->is_virtual_thunk ? "(vcall) " : "");
        add_adjustment(page, "thunk: this", slot->this_adjust);
        page_add(page, "; goto ");
    }
    page_add_name(page, slot->class_name);
    page_add(page, "::");
    page_add_name(page, slot->role == SLOT_FUNCTION ? slot->name
                        : slot->role == SLOT_COMPLETE_DESTRUCTOR || is_microsoft(report)
                            ? "{dtor}"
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
    if (table->has_rtti &&
        (is_microsoft(report) ? table->vfptr_offset == 0 : table == report->vftables)) {
        page_add(page, "\t| &");
        (is_microsoft(report) ? add_unqualified : page_add_name)(page, report->name);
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
        draw_slot(page, report, &table->slots[i], i);
}

// An entry reads "32 (Ud(T+8)P)": in a U, the distance from the vbptr at 8 in T to the base P.
// T is the class that added the entry.
static void draw_vbtable(struct page *page, const struct report *report,
                         const struct vbtable *table)
{
    page_begin_block(page);
    page_add_name(page, table->name);
    page_add(page, ":\n");
    for (size_t i = 0; i < table->entry_count; i++) {
        text_printf(page->out, "%2zu\t| ", i);
        page_add_signed(page, table->entries[i], 0);
        if (i > 0 &&
            i <= MIN(table->base_count, MIN(table->adder_count, table->adder_offset_count))) {
            page_add(page, " (");
            add_unqualified(page, report->name);
            page_add(page, "d(");
            add_unqualified(page, table->adders[i - 1]);
            page_add(page, "+");
            page_add_signed(page, table->adder_offsets[i - 1], 0);
            page_add(page, ")");
            add_unqualified(page, table->bases[i - 1]);
            page_add(page, ")");
        }
        page_add(page, "\n");
    }
}

// The two kinds come in the order of their pointers.
static void draw_tables(struct page *page, const struct report *report)
{
    const struct microsoft_tables *microsoft = report->microsoft;
    size_t count = microsoft ? microsoft->vbtable_count : 0;
    size_t next = 0;

    ARRAY_EACH (table, report->vftables, report->vftable_count) {
        while (next < count && microsoft->vbtables[next].vbptr_offset < table->vfptr_offset)
            draw_vbtable(page, report, &microsoft->vbtables[next++]);
        draw_table(page, report, table);
    }
    while (next < count)
        draw_vbtable(page, report, &microsoft->vbtables[next++]);
}

// Under the Itanium ABI thunks do all the adjusting, so a function never expects a shifted `this`.
static void draw_adjustors(struct page *page, const struct report *report)
{
    const struct microsoft_tables *microsoft = report->microsoft;

    for (size_t i = 0; i < report->own_virtual_count; i++) {
        page_add_name(page, report->name);
        page_add(page, "::");
        page_add_name(page, report->own_virtuals[i]);
        page_add(page, " this adjustor: ");
        if (microsoft && i < microsoft->adjustor_count)
            page_add_signed(page, microsoft->adjustors[i], 0);
        else
            page_add(page, "0");
        page_add(page, "\n");
    }
}

static void add_column(struct page *page, int64_t value)
{
    page_add(page, " ");
    page_add_signed(page, value, VBI_NUMBER_WIDTH - 1);
}

static void draw_virtual_base_info(struct page *page, const struct report *report)
{
    uint64_t vbptr = report->microsoft ? report->microsoft->vbptr_offset : UNKNOWN;

    page_add(page, is_microsoft(report) ? "vbi:\t   class  offset o.vbptr  o.vbte fVtorDisp\n"
                                        : "vbi:\t   class  offset  o.vtbl\n");
    ARRAY_EACH (row, report->rows, report->row_count) {
        const struct report_row *vtordisp =
            row > report->rows && row[-1].kind == ROW_VTORDISP ? row - 1 : NULL;

        if (row->kind != ROW_VIRTUAL_BASE)
            continue;
        for (size_t length = strlen(row->name); length < VBI_NAME_WIDTH; length++)
            page_add(page, " ");
        page_add_name(page, row->name);
        add_column(page, offset_between(0, row->offset));
        if (is_microsoft(report))
            add_column(page, offset_between(0, vbptr));
        add_column(page, row->vtable_offset ? row->vtable_offset : UNKNOWN_ADJUSTMENT);
        if (is_microsoft(report))
            page_add(page, !vtordisp ? " 0" : vtordisp->size == UNKNOWN ? " ?" : " 1");
        page_add(page, "\n");
    }
}

void draw_vftables(struct page *page, const struct report *report)
{
    bool has_virtual_bases =
        report->row_count && report->rows[report->row_count - 1].kind == ROW_VIRTUAL_BASE;

    draw_tables(page, report);
    if (report->own_virtual_count || (has_virtual_bases && !is_microsoft(report)))
        page_begin_block(page);
    draw_adjustors(page, report);
    if (has_virtual_bases)
        draw_virtual_base_info(page, report);
}
