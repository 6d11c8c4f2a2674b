// C++ initialises members in the order of their declarations, whatever a constructor's list says.
// So moving a line can change what a program computes:
//
//   size_t count = 8;
//   char *data = new char[count];     if `count` moves below, this reads it uninitialised
//   int id = next(), tag = next();    if these trade places, so do their values
//
// Nothing here knows what a function does. Two initialisers may trade places only if their words
// show that neither can notice.
#pragma once

#include "advice/advisor.h"
#include "advice/patch/class_body.h"

// Tokens, from `first` up to `end`. They are empty for a member that has no initialiser.
struct initializer {
    const struct source_file *file;
    uint32_t first, end;
    uint32_t parameters; // the constructor's `(`; 0 for a default initialiser
};

// Fills in one for each of the body's members.
void list_default_initializers(const struct class_body *body, struct initializer *initializers);

// The present position of the member that a word names, or SIZE_MAX.
size_t find_member_position(const struct class_body *body, struct span name);

// `initializers` are those that one constructor runs, one for each member. Returns NULL, or why the
// new order may give other values.
const char *check_initializers(const struct class_body *body, struct advisor *advisor,
                               const struct initializer *initializers);
