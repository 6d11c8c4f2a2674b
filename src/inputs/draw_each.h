// Builds the reports of many types and draws them, on several threads where that is safe.
#pragma once

#include "inputs/inputs.h"

struct report_drawer {
    void *context;
    // Appends one type to `out`. Any thread may call it.
    void (*draw)(void *context, const struct report *report, struct text *out);
    // Takes what has been drawn, in the order of the types, on the caller's thread. False stops.
    bool (*take)(void *context, const struct text *drawn);
};

// Returns false, having done nothing, where the types are too few to gain by it, or where these
// reports must be built one after the other. Otherwise all is as if they had been.
bool inputs_draw_each(struct inputs *inputs, const selection *types,
                      const struct report_options *wanted, const struct report_drawer *drawer);
