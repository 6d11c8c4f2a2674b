#include "frontend/dwarf/scan/form.h"

// Stand-ins, in the table, for sizes that depend on the unit.
enum {
    ADDRESS_SIZED = 0xfe,
    OFFSET_SIZED = 0xff,
};

static const struct form standard_forms[] = {
    [DW_FORM_addr] = {LAYOUT_FIXED, CLASS_OTHER, ADDRESS_SIZED},
    [DW_FORM_addrx] = {LAYOUT_ULEB, CLASS_OTHER, 0},
    [DW_FORM_addrx1] = {LAYOUT_FIXED, CLASS_OTHER, 1},
    [DW_FORM_addrx2] = {LAYOUT_FIXED, CLASS_OTHER, 2},
    [DW_FORM_addrx3] = {LAYOUT_FIXED, CLASS_OTHER, 3},
    [DW_FORM_addrx4] = {LAYOUT_FIXED, CLASS_OTHER, 4},
    [DW_FORM_loclistx] = {LAYOUT_ULEB, CLASS_OTHER, 0},
    [DW_FORM_rnglistx] = {LAYOUT_ULEB, CLASS_OTHER, 0},
    [DW_FORM_sec_offset] = {LAYOUT_FIXED, CLASS_OTHER, OFFSET_SIZED},
    [DW_FORM_data16] = {LAYOUT_FIXED, CLASS_BLOCK, 16},
    [DW_FORM_block] = {LAYOUT_BLOCK, CLASS_BLOCK, 0},
    [DW_FORM_block1] = {LAYOUT_BLOCK, CLASS_BLOCK, 1},
    [DW_FORM_block2] = {LAYOUT_BLOCK, CLASS_BLOCK, 2},
    [DW_FORM_block4] = {LAYOUT_BLOCK, CLASS_BLOCK, 4},
    [DW_FORM_exprloc] = {LAYOUT_BLOCK, CLASS_BLOCK, 0},
    [DW_FORM_data1] = {LAYOUT_FIXED, CLASS_CONSTANT, 1},
    [DW_FORM_data2] = {LAYOUT_FIXED, CLASS_CONSTANT, 2},
    [DW_FORM_data4] = {LAYOUT_FIXED, CLASS_CONSTANT, 4},
    [DW_FORM_data8] = {LAYOUT_FIXED, CLASS_CONSTANT, 8},
    [DW_FORM_sdata] = {LAYOUT_SLEB, CLASS_CONSTANT, 0},
    [DW_FORM_udata] = {LAYOUT_ULEB, CLASS_CONSTANT, 0},
    [DW_FORM_flag] = {LAYOUT_FIXED, CLASS_CONSTANT, 1},
    [DW_FORM_flag_present] = {LAYOUT_IMPLICIT, CLASS_CONSTANT, 0},
    [DW_FORM_implicit_const] = {LAYOUT_IMPLICIT, CLASS_CONSTANT, 0},
    [DW_FORM_string] = {LAYOUT_STRING, CLASS_INLINE_STRING, 0},
    [DW_FORM_strp] = {LAYOUT_FIXED, CLASS_STRING_OFFSET, OFFSET_SIZED},
    [DW_FORM_line_strp] = {LAYOUT_FIXED, CLASS_LINE_STRING_OFFSET, OFFSET_SIZED},
    [DW_FORM_strp_sup] = {LAYOUT_FIXED, CLASS_SHARED_STRING_OFFSET, OFFSET_SIZED},
    [DW_FORM_strx] = {LAYOUT_ULEB, CLASS_STRING_INDEX, 0},
    [DW_FORM_strx1] = {LAYOUT_FIXED, CLASS_STRING_INDEX, 1},
    [DW_FORM_strx2] = {LAYOUT_FIXED, CLASS_STRING_INDEX, 2},
    [DW_FORM_strx3] = {LAYOUT_FIXED, CLASS_STRING_INDEX, 3},
    [DW_FORM_strx4] = {LAYOUT_FIXED, CLASS_STRING_INDEX, 4},
    [DW_FORM_ref1] = {LAYOUT_FIXED, CLASS_UNIT_REFERENCE, 1},
    [DW_FORM_ref2] = {LAYOUT_FIXED, CLASS_UNIT_REFERENCE, 2},
    [DW_FORM_ref4] = {LAYOUT_FIXED, CLASS_UNIT_REFERENCE, 4},
    [DW_FORM_ref8] = {LAYOUT_FIXED, CLASS_UNIT_REFERENCE, 8},
    [DW_FORM_ref_udata] = {LAYOUT_ULEB, CLASS_UNIT_REFERENCE, 0},
    [DW_FORM_ref_addr] = {LAYOUT_FIXED, CLASS_SECTION_REFERENCE, OFFSET_SIZED},
    [DW_FORM_ref_sup4] = {LAYOUT_FIXED, CLASS_SHARED_REFERENCE, 4},
    [DW_FORM_ref_sup8] = {LAYOUT_FIXED, CLASS_SHARED_REFERENCE, 8},
    [DW_FORM_ref_sig8] = {LAYOUT_FIXED, CLASS_SIGNATURE, 8},
};

static struct form look_up(uint64_t form)
{
    if (form < ARRAY_LENGTH(standard_forms))
        return standard_forms[form];
    switch (form) {
    case DW_FORM_GNU_addr_index:
    case FORM_ADDRESS_INDEX_AND_OFFSET:
        return standard_forms[DW_FORM_addrx];
    case DW_FORM_GNU_str_index:
        return standard_forms[DW_FORM_strx];
    case DW_FORM_GNU_strp_alt:
        return standard_forms[DW_FORM_strp_sup];
    case DW_FORM_GNU_ref_alt:
        return (struct form){LAYOUT_FIXED, CLASS_SHARED_REFERENCE, OFFSET_SIZED};
    default:
        return (struct form){LAYOUT_UNKNOWN, CLASS_OTHER, 0};
    }
}

struct form form_describe(uint64_t form, struct form_sizes sizes)
{
    struct form found = look_up(form);

    if (found.size == ADDRESS_SIZED || (form == DW_FORM_ref_addr && sizes.version == 2))
        found.size = sizes.address_size;
    else if (found.size == OFFSET_SIZED)
        found.size = sizes.offset_size;
    return found;
}

bool form_may_be_extension(uint64_t form)
{
    return form >= ARRAY_LENGTH(standard_forms) && form <= UINT16_MAX &&
           look_up(form).layout == LAYOUT_UNKNOWN;
}

struct form_value form_read(struct cursor *cursor, uint64_t form, int64_t implicit,
                            struct form_sizes sizes)
{
    form = form == DW_FORM_indirect ? cursor_uleb(cursor) : form;

    struct form found = form_describe(form, sizes);
    if (found.layout == LAYOUT_IMPLICIT)
        return (struct form_value){found.class, (uint64_t)implicit};

    struct form_value value = form_read_described(cursor, found);
    cursor_skip(cursor, form == FORM_ADDRESS_INDEX_AND_OFFSET ? ADDRESS_OFFSET_SIZE : 0);
    return value;
}
