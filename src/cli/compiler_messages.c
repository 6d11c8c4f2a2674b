#include "cli/compiler_messages.h"

#include "base/escape.h"
#include "cli/progress.h"

#include <stdio.h>
#include <stdlib.h>

void print_compiler_messages(const char *messages)
{
    SCOPED(text_free) struct text text = {0};

    for (const char *at = messages; *at;) {
        size_t length = strcspn(at, "\t\n");
        AUTO(free) char *piece = xstrndup(at, length);

        text_add_printable(&text, piece);
        text_add_char(&text, at[length] == '\t' ? '\t' : '\n');
        at += length + (at[length] != '\0');
    }
    progress_clear();
    (void)fputs(text_string(&text), stderr);
}
