// --reorder: a smaller order of a type's members, or why there is none.
#pragma once

#include "render/page.h"

// The moves, the members that are held, the declarations in their new order, and the warnings.
void draw_reordering(struct page *page, const struct report *report);

// The same without the declarations, so that every line is a `//` comment. It starts no block.
void draw_advice_comments(struct page *page, const struct report *report);
