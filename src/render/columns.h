// Lines up the notes at the ends of some lines, once the widest line is known.
//
//   long id;^/* 0 8 */                 long id;      /* 0 8 */
//   char kind[4];^/* 8 4 */            char kind[4]; /* 8 4 */
#pragma once

#include "base/text.h"
#include "base/vector.h"

struct columns {
    VECTOR(size_t) stops; // positions in the text, in order
};

// The notes of the current line start here. A line has at most one stop.
void columns_add_stop(struct columns *columns, const struct text *text);

// Moves every note to one column, which is `min_column` or later, and forgets the stops.
void columns_align(struct columns *columns, struct text *text, size_t min_column);
