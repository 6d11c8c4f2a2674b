// The sections that only frames need. They can be as large as all the types, so they are inflated
// when a stack first leads into their file, and not with the rest.
#pragma once

#include "binary/image.h"

// `stem` is "loclists" for .debug_loclists. Empty if the section is missing or damaged. What had to
// be inflated lives in `arena`.
struct bytes load_debug_section(const struct image *image, const char *stem, bool is_split,
                                struct arena *arena);
