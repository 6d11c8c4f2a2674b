#include "render/html.h"

#include <stdlib.h>

#define DATA_MARKER "@DOCUMENT@"

// The Makefile turns viewer.html into this list of bytes.
static const char viewer[] = {
#include "viewer.inc"
    0};

void html_begin(struct text *out)
{
    text_add_span(out, viewer, (size_t)(strstr(viewer, DATA_MARKER) - viewer));
}

// In JSON a '<' can only be inside a string, where its escape means the same.
void html_protect(struct text *out, size_t start)
{
    AUTO(free) char *json = xstrdup(text_string(out) + start);

    text_truncate(out, start);
    for (const char *rest = json; *rest;) {
        size_t length = strcspn(rest, "<");

        text_add_span(out, rest, length);
        text_add(out, rest[length] ? "\\u003c" : "");
        rest += length + (rest[length] != '\0');
    }
}

void html_end(struct text *out)
{
    text_add(out, strstr(viewer, DATA_MARKER) + strlen(DATA_MARKER));
}
