// --reorder: a smaller order of a type's members, or why there is none.
#pragma once

#include "render/page.h"

void draw_reordering(struct page *page, const struct report *report);
