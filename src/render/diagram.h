// The diagram: MSVC's /d1reportSingleClassLayout format, tab for tab. See docs/formats.md.
#pragma once

#include "render/page.h"

// The box of members and bases, then the blocks that the report has facts for.
void draw_type(struct page *page, const struct report *report);

// vftables.c
void draw_vftables(struct page *page, const struct report *report);
