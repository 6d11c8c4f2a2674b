// --at: what lies at a byte offset, one line for each member there.
#pragma once

#include "render/page.h"

void draw_member_paths(struct page *page, const struct report *report);
