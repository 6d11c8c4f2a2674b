// --format source: a type as a declaration, with everything else in comments. See
// docs/source-view.md.
#pragma once

#include "render/page.h"

// The report needs its listing, its details and its deep padding. Its advice, if it has any,
// comes first.
void draw_source(struct page *page, const struct report *report);
