// The scan of one unit: its outline, and the entries in it that are worth decoding. This is the
// part of reading that needs no libdwarf, so any thread can do it.
#pragma once

#include "frontend/dwarf/candidates.h"
#include "frontend/dwarf/scan/scan.h"

// Its memory is reused from one unit to the next.
struct unit_scan {
    struct scanner scanner;
    struct outline outline;
    struct candidates candidates;
    struct error *error;
    const struct unit *unit; // NULL once the result has been used
};

// Made on demand; a zeroed pool is empty.
struct unit_scan_pool {
    VECTOR(struct unit_scan *) scans;
};

void unit_scan_pool_reserve(struct unit_scan_pool *pool, size_t count,
                            const struct read_options *options);
void unit_scan_pool_free(struct unit_scan_pool *pool);

// Unless `outline.has_traits` is then set, or there is an error, the unit must still be walked.
// With INDEX_UNUSED, it always must.
void unit_scan_run(struct unit_scan *scan, struct unit *unit, const struct keywords *wanted);
