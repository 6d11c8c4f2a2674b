// The scanner: a unit's bytes to its outline (see outline.h).
//
// DWARF describes a program as a tree of DIEs (debugging information entries), with one tree for
// each compilation unit. A DIE starts with the number of an *abbreviation*, which gives its tag and
// the encoding of each attribute; the DIE itself holds only the values (DWARF 5, section 7.5):
//
//   .debug_abbrev    7: member, no children, name: 4 bytes, type: 4 bytes, location: 1 byte
//
//   .debug_info      | 07 | 3a 01 00 00 | 5e 00 00 00 | 08 |
//                      ^    name          type          the member lies at offset 8
//
// Nothing gives a DIE's length, so the only way to the next one is through this one, and a large
// program has tens of millions. libdwarf allocates memory for each DIE and each attribute. The
// scanner instead compiles every abbreviation once, into "skip 9 bytes; the name is at 0 and the
// type at 4" (see abbrev.h), and allocates nothing. It also needs no libdwarf, which must stay on
// one thread, so units are scanned side by side.
//
// On the way it checks every DIE's bounds, so libdwarf is only shown units that are whole.
#pragma once

#include "frontend/dwarf/scan/abbrev.h"

// The entry that a DIE lies in.
struct scan_scope {
    uint32_t entry;
    unsigned kept_roles; // see outline_kept_roles
};

// Memory that is reused from one unit to the next. Zeroed, it is ready for use.
struct scanner {
    struct abbrev_table abbrevs;
    bool keeps_abbrevs;                  // it will scan no other unit while the outline is in use
    VECTOR(struct scan_scope) enclosing; // for each open DIE, the scope outside it
};

void scanner_free(struct scanner *scanner);

// `outline` has been begun. Where the unit has a form that the scanner does not know,
// `outline->has_traits` stays false, and the unit must be begun again and walked.
struct error *scan_unit(struct scanner *scanner, struct outline *outline) MUST_CHECK;
