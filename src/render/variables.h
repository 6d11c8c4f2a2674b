// --variables as a table: the variables, their totals by section, and the data that has no type.
#pragma once

#include "render/page.h"
#include "report/variables.h"

// Only the first `shown` variables are listed; the totals cover all.
void draw_variables(struct page *page, const struct variables_report *report, size_t shown);
