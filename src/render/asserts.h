// --format asserts: a header of static_asserts that pins sizes and offsets, for C11 and C++.
#pragma once

#include "render/page.h"

void asserts_begin(struct page *page);
void asserts_add_type(struct page *page, const struct report *report);
void asserts_end(struct page *page);
