// --summary: one line for each type, and the totals.
#pragma once

#include "render/page.h"
#include "report/ranking.h"

// The first `shown` types, and the totals of all.
void draw_summary(struct page *page, const ranking *ranked, size_t shown);
