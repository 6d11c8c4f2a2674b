// Names come from input files and may hold any bytes. These functions keep them text: no
// terminal control, no broken JSON, no markup.
#pragma once

#include "base/text.h"

// Control characters, bidirectional overrides and invalid UTF-8 become \xNN.
void text_add_printable(struct text *text, const char *string);

// A quoted JSON string, or null for NULL. Invalid UTF-8 becomes U+FFFD.
void text_add_json(struct text *text, const char *string);

// Invalid UTF-8 becomes U+FFFD, as it does on its way through JSON; nothing else changes.
void text_add_valid_utf8(struct text *text, const char *string);

// For Markdown, outside code spans: every character that could be markup gets a backslash.
void text_add_markdown(struct text *text, const char *string);

// For the text and the quoted attributes of HTML and XML.
void text_add_markup(struct text *text, const char *string);
