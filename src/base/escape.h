// Names come from input files and may hold any bytes. These functions keep them text: no
// terminal control, no broken JSON, no markup.
#pragma once

#include "base/text.h"

// Control characters, bidirectional overrides and invalid UTF-8 become \xNN.
void text_add_printable(struct text *text, const char *string);

// A quoted JSON string, or null for NULL. Invalid UTF-8 becomes U+FFFD.
void text_add_json(struct text *text, const char *string);

// For the text and the quoted attributes of HTML and XML.
void text_add_markup(struct text *text, const char *string);
