// --format html: one page that needs no network. It is viewer.html with the JSON document inside.
#pragma once

#include "base/text.h"

void html_begin(struct text *out);

// Makes the JSON that was added from `start` on safe to stand in a <script> element.
void html_protect(struct text *out, size_t start);
void html_end(struct text *out);
