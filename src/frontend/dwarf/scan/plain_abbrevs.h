// Abbreviations, put in words that every libdwarf knows.
//
// libdwarf refuses a whole unit over two things that clang writes. Both can be said in another way
// without changing a byte of the DIEs:
//
//   DW_AT_low_pc, DW_FORM_LLVM_addrx_offset   ->   DW_AT_low_pc, DW_FORM_addrx
//                                                  ATTRIBUTE_ADDRESS_OFFSET, DW_FORM_data4
//   DW_AT_GNU_dwo_id, in DWARF 5 (-gmodules)  ->   ATTRIBUTE_IGNORED
#pragma once

#include "base/text.h"
#include "frontend/dwarf/scan/source.h"

// The last two numbers of the range that is left to vendors.
enum {
    ATTRIBUTE_ADDRESS_OFFSET = DW_AT_hi_user - 1,
    ATTRIBUTE_IGNORED = DW_AT_hi_user,
};

// A section that has the unit's table, rewritten, at the unit's offset.
struct own_abbrevs {
    struct bytes buffer;
    uint64_t size; // 0 where the file's own section serves
};

// Both are for libdwarf's thread alone. `ordered` is the table from abbrev_order.h, or NULL.
struct own_abbrevs own_abbrevs_for(const struct unit *unit, const struct text *ordered);
void own_abbrevs_release(const struct unit *unit, struct own_abbrevs own);

void text_add_uleb(struct text *text, uint64_t number);
