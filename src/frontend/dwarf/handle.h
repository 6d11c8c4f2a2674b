// A libdwarf handle on exactly one unit. This is the only file that tells libdwarf's two
// generations apart.
//
// libdwarf is shown the unit as if it were the whole of .debug_info. It then never opens a file,
// relocates, inflates or searches among units, which is where it is slow or wrong, and its memory
// goes with the unit. References and string indices come back raw, and the index resolves them.
//
// All libdwarf calls must stay on one thread, even for separate handles.
#pragma once

#include "base/text.h"
#include "frontend/dwarf/scan/source.h"

#include <libdwarf.h>

struct handle {
    const struct unit *unit;
    Dwarf_Debug debug;
    Dwarf_Bool is_info;
    bool reads_frames;
    struct handle_access *access;
};

// `ordered_abbrevs` is as abbrev_order.h makes it, or NULL.
struct error *handle_open(const struct unit *unit, const struct text *ordered_abbrevs,
                          struct handle **result) MUST_CHECK;
void handle_close(struct handle *handle);
DEFINE_AUTO(struct handle, handle_close)

// Turns a status that is not DW_DLV_OK into an error, and releases libdwarf's own.
struct error *handle_error(const struct handle *handle, int status, Dwarf_Error failure) MUST_CHECK;

// The version of the libdwarf in use, such as "20210528" or "2.1.0".
const char *libdwarf_version(void);
