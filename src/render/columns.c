#include "render/columns.h"

enum {
    TAB_WIDTH = 8,
    // Template names run to kilobytes. Such a line wraps anyway, and must not push the notes of all
    // the others off the screen.
    MAX_COLUMN = 160,
};

void columns_add_stop(struct columns *columns, const struct text *text)
{
    VECTOR_PUSH(&columns->stops, text->length);
}

// Colour codes take no room, and a character of several bytes takes one column.
static size_t column_of(const char *text, size_t position)
{
    const char *at = text + position;
    size_t column = 0;

    while (at > text && at[-1] != '\n')
        at--;
    for (; at < text + position; at++) {
        if (*at == '\033')
            at += strcspn(at, "m");
        else if (*at == '\t')
            column += TAB_WIDTH - column % TAB_WIDTH;
        else
            column += ((unsigned char)*at & 0xc0) != 0x80;
    }
    return column;
}

void columns_align(struct columns *columns, struct text *text, size_t min_column)
{
    SCOPED(text_free) struct text aligned = {0};
    size_t column = min_column;

    if (columns->stops.count == 0)
        return;
    VECTOR_EACH (stop, &columns->stops) {
        size_t needed = column_of(text->data, *stop) + 1;

        column = needed <= MAX_COLUMN ? MAX(column, needed) : column;
    }

    size_t copied = columns->stops.items[0];
    VECTOR_EACH (stop, &columns->stops) {
        size_t reached = column_of(text->data, *stop);

        text_add_span(&aligned, text->data + copied, *stop - copied);
        text_printf(&aligned, "%*s", (int)(reached < column ? column - reached : 1), "");
        copied = *stop;
    }
    text_add(&aligned, text->data + copied);
    text_truncate(text, columns->stops.items[0]);
    text_add(text, aligned.data);
    VECTOR_FREE(&columns->stops);
}
