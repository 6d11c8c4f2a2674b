// The views that are not a diagram: a better order, the member at an offset, and the ranking.
#pragma once

#include "render/page.h"
#include "snapshot/ranking.h"

void draw_reordering(struct page *page, const struct report *report);
void draw_member_paths(struct page *page, const struct report *report);

// The first `shown` types, and the totals of all.
void draw_summary(struct page *page, const ranking *ranked, size_t shown);
