// A member as a line of source to paste.
#pragma once

#include "base/text.h"
#include "layout/shape.h"

// With its alignas, its width and its semicolon. A nameless struct or union is written out in
// place.
void text_add_member_declaration(struct text *text, struct shapes *shapes,
                                 const struct member *member);
