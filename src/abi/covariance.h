// An override may return a pointer to a derived class. A caller that expects the base then needs a
// thunk to adjust the result.
#pragma once

#include "layout/vtables.h"

struct result_adjustment {
    bool is_needed;
    bool is_virtual;
    int64_t offset;                // or UNKNOWN_ADJUSTMENT
    const struct type *unresolved; // the returned class, if it has no definition
};

struct result_adjustment adjust_result(struct layouts *layouts, const struct method *overrider,
                                       const struct method *overridden);
