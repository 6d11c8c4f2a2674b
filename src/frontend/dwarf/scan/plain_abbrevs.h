// Abbreviations, put in words that every libdwarf knows.
//
// libdwarf refuses a whole unit over two things that clang writes. Both can be said in another way
// without changing a byte of the DIEs:
//
//   DW_AT_low_pc, DW_FORM_LLVM_addrx_offset   ->   DW_AT_low_pc, DW_FORM_addrx
//                                                  ATTRIBUTE_ADDRESS_OFFSET, DW_FORM_data4
//   DW_AT_GNU_dwo_id, in DWARF 5 (-gmodules)  ->   ATTRIBUTE_IGNORED
#pragma once

#include "frontend/dwarf/scan/source.h"

// The last two numbers of the range that is left to vendors.
enum {
    ATTRIBUTE_ADDRESS_OFFSET = DW_AT_hi_user - 1,
    ATTRIBUTE_IGNORED = DW_AT_hi_user,
};

// A quick look at a whole section, which can say yes in error.
bool abbrevs_may_have_extensions(struct bytes section);

// A section that has the unit's table, rewritten, at the unit's offset. The caller frees its data.
// It is empty if there is nothing to rewrite.
struct bytes plain_abbrevs_for(const struct unit *unit);

// The same for a table that only has its order changed. libdwarf parses a table from the start
// until it meets the code that it needs, and it needs that of the unit's own DIE first. gcc sorts
// the table by how often each is used, which puts that one near the end, and a member's at the
// front.
struct bytes root_first_abbrevs_for(const struct unit *unit);
