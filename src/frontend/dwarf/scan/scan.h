// The scanner: a unit's bytes to its outline, with no allocation per DIE and no libdwarf, so it
// can run on any thread. It also checks every DIE's bounds before libdwarf is shown the unit.
#pragma once

#include "frontend/dwarf/scan/abbrev.h"

// Memory that is reused from one unit to the next. Zeroed, it is ready for use.
struct scanner {
    struct abbrev_table abbrevs;
    VECTOR(uint32_t) enclosing; // for each open DIE, the entry that was current outside it
};

void scanner_free(struct scanner *scanner);

// Whether the unit could hold a record or a typedef that passes `is_wanted`. It builds no
// outline, so it takes a third of the time of a scan. If in any doubt, it says yes.
bool probe_unit(struct scanner *scanner, const struct unit_root *root,
                bool (*is_wanted)(const void *context, const struct entry *entry),
                const void *context);

// `outline` has been begun. Where the unit has a form that the scanner does not know,
// `outline->has_traits` stays false, and the unit must be begun again and walked.
struct error *scan_unit(struct scanner *scanner, struct outline *outline) MUST_CHECK;
