// Whether a member's statement can go to another place in its class, and mean the same there.
#pragma once

#include "advice/patch/class_body.h"

// Lines of a file, both included.
struct line_range {
    uint32_t first, last;
};

// A statement's lines, with the comments above it and those that continue from its end. `first` is
// 0 if other code shares them.
struct line_range lines_of_statement(const struct source_file *file,
                                     const struct statement *statement);

// Each returns NULL, or the obstacle. `mover` is a member's present position.

// For a move to just before the statement with index `gap`.
const char *check_crossing(const struct class_body *body, size_t mover, uint32_t gap);

// For a mover and a statement that trade places.
const char *check_exchange(const struct class_body *body, size_t mover, uint32_t other);
