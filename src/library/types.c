// include/layoutdump.h: the parts of a type. Each opaque handle is a part of a report.
#include "layoutdump.h"

#include "report/report.h"

#define TYPE(handle) ((const struct report *)(handle))
#define ROW(handle) ((const struct report_row *)(handle))
#define TABLE(handle) ((const struct report_vftable *)(handle))
#define SLOT(handle) ((const struct report_slot *)(handle))

static layoutdump_basis public_basis(enum basis basis)
{
    static const layoutdump_basis bases[] = {
        [BASIS_UNKNOWN] = LAYOUTDUMP_BASIS_UNKNOWN,
        [BASIS_STATED] = LAYOUTDUMP_BASIS_STATED,
        [BASIS_VTABLE] = LAYOUTDUMP_BASIS_VTABLE,
        [BASIS_DERIVED] = LAYOUTDUMP_BASIS_DERIVED,
    };

    return bases[basis];
}

const char *layoutdump_type_name(const layoutdump_type *type)
{
    return type ? TYPE(type)->name : NULL;
}

const char *layoutdump_type_kind(const layoutdump_type *type)
{
    return type ? record_kind_name(TYPE(type)->kind) : NULL;
}

const char *layoutdump_type_file(const layoutdump_type *type)
{
    return type ? TYPE(type)->file : NULL;
}

uint32_t layoutdump_type_line(const layoutdump_type *type)
{
    return type ? TYPE(type)->line : 0;
}

uint64_t layoutdump_type_size(const layoutdump_type *type)
{
    return type ? TYPE(type)->size : LAYOUTDUMP_UNKNOWN;
}

uint64_t layoutdump_type_align(const layoutdump_type *type)
{
    return type ? TYPE(type)->align : LAYOUTDUMP_UNKNOWN;
}

layoutdump_basis layoutdump_type_align_basis(const layoutdump_type *type)
{
    return type ? public_basis(TYPE(type)->align_basis) : LAYOUTDUMP_BASIS_UNKNOWN;
}

uint64_t layoutdump_type_padding_bytes(const layoutdump_type *type)
{
    return type ? TYPE(type)->padding.bytes : LAYOUTDUMP_UNKNOWN;
}

uint64_t layoutdump_type_padding_bits(const layoutdump_type *type)
{
    return type ? TYPE(type)->padding.bits : LAYOUTDUMP_UNKNOWN;
}

uint64_t layoutdump_type_deep_padding_bytes(const layoutdump_type *type)
{
    return type ? TYPE(type)->deep_padding.bytes : LAYOUTDUMP_UNKNOWN;
}

size_t layoutdump_type_row_count(const layoutdump_type *type)
{
    return type ? TYPE(type)->row_count : 0;
}

const layoutdump_row *layoutdump_type_row(const layoutdump_type *type, size_t index)
{
    return index < layoutdump_type_row_count(type)
               ? (const layoutdump_row *)&TYPE(type)->rows[index]
               : NULL;
}

size_t layoutdump_type_vftable_count(const layoutdump_type *type)
{
    return type ? TYPE(type)->vftable_count : 0;
}

const layoutdump_vftable *layoutdump_type_vftable(const layoutdump_type *type, size_t index)
{
    return index < layoutdump_type_vftable_count(type)
               ? (const layoutdump_vftable *)&TYPE(type)->vftables[index]
               : NULL;
}

layoutdump_kind layoutdump_row_kind(const layoutdump_row *row)
{
    static const layoutdump_kind kinds[] = {
        [ROW_MEMBER] = LAYOUTDUMP_ROW_MEMBER,
        [ROW_VFPTR] = LAYOUTDUMP_ROW_VFPTR,
        [ROW_PADDING] = LAYOUTDUMP_ROW_PADDING,
        [ROW_BASE] = LAYOUTDUMP_ROW_BASE,
        [ROW_VIRTUAL_BASE] = LAYOUTDUMP_ROW_VIRTUAL_BASE,
        [ROW_VARIANT] = LAYOUTDUMP_ROW_VARIANT,
        [ROW_VBPTR] = LAYOUTDUMP_ROW_VBPTR,
        [ROW_VTORDISP] = LAYOUTDUMP_ROW_VTORDISP,
    };

    return row ? kinds[ROW(row)->kind] : LAYOUTDUMP_ROW_NONE;
}

const char *layoutdump_row_name(const layoutdump_row *row)
{
    return row ? ROW(row)->name : NULL;
}

const char *layoutdump_row_type(const layoutdump_row *row)
{
    return row ? ROW(row)->type : NULL;
}

uint64_t layoutdump_row_offset(const layoutdump_row *row)
{
    return row ? ROW(row)->offset : LAYOUTDUMP_UNKNOWN;
}

layoutdump_basis layoutdump_row_offset_basis(const layoutdump_row *row)
{
    if (layoutdump_row_offset(row) == LAYOUTDUMP_UNKNOWN)
        return LAYOUTDUMP_BASIS_UNKNOWN;
    return public_basis(ROW(row)->kind == ROW_VIRTUAL_BASE ? ROW(row)->basis : BASIS_STATED);
}

uint64_t layoutdump_row_size(const layoutdump_row *row)
{
    return row ? ROW(row)->size : LAYOUTDUMP_UNKNOWN;
}

uint64_t layoutdump_row_bit_size(const layoutdump_row *row)
{
    return row ? ROW(row)->bit_size : 0;
}

uint64_t layoutdump_row_bit_offset(const layoutdump_row *row)
{
    return layoutdump_row_bit_size(row) ? ROW(row)->bit_offset : LAYOUTDUMP_UNKNOWN;
}

int layoutdump_row_is_opaque(const layoutdump_row *row)
{
    return row && ROW(row)->is_opaque;
}

size_t layoutdump_row_child_count(const layoutdump_row *row)
{
    return row ? ROW(row)->row_count : 0;
}

const layoutdump_row *layoutdump_row_child(const layoutdump_row *row, size_t index)
{
    return index < layoutdump_row_child_count(row) ? (const layoutdump_row *)&ROW(row)->rows[index]
                                                   : NULL;
}

const char *layoutdump_vftable_name(const layoutdump_vftable *table)
{
    return table ? TABLE(table)->name : NULL;
}

uint64_t layoutdump_vftable_vfptr_offset(const layoutdump_vftable *table)
{
    return table ? TABLE(table)->vfptr_offset : LAYOUTDUMP_UNKNOWN;
}

layoutdump_basis layoutdump_vftable_basis(const layoutdump_vftable *table)
{
    return table ? public_basis(TABLE(table)->basis) : LAYOUTDUMP_BASIS_UNKNOWN;
}

size_t layoutdump_vftable_slot_count(const layoutdump_vftable *table)
{
    return table ? TABLE(table)->slot_count : 0;
}

const layoutdump_slot *layoutdump_vftable_slot(const layoutdump_vftable *table, size_t index)
{
    return index < layoutdump_vftable_slot_count(table)
               ? (const layoutdump_slot *)&TABLE(table)->slots[index]
               : NULL;
}

const char *layoutdump_slot_kind(const layoutdump_slot *slot)
{
    return slot ? slot_kind_name(SLOT(slot)) : NULL;
}

int layoutdump_slot_may_be_pure(const layoutdump_slot *slot)
{
    return slot && SLOT(slot)->state == STATE_MAYBE_PURE;
}

const char *layoutdump_slot_class(const layoutdump_slot *slot)
{
    return slot ? SLOT(slot)->class_name : NULL;
}

const char *layoutdump_slot_name(const layoutdump_slot *slot)
{
    return slot ? SLOT(slot)->name : NULL;
}

const char *layoutdump_slot_signature(const layoutdump_slot *slot)
{
    return slot ? SLOT(slot)->signature : NULL;
}

int64_t layoutdump_slot_this_adjust(const layoutdump_slot *slot)
{
    return slot ? SLOT(slot)->this_adjust : LAYOUTDUMP_UNKNOWN_ADJUSTMENT;
}
