// --root: an object that the user knows of, and no variable leads to.
//
//   Session@0x5581e4a0     Item[100]@0x5581e4a0     Item *[16]@0x5581e4a0
#pragma once

#include "live/census/count.h"

struct error *user_root_check_syntax(const char *text) MUST_CHECK;

// Looks its type up as -t does. If there is none, `root` has no class, and the inputs' problems say
// why.
struct error *user_root_read(const char *text, struct classes *classes, struct user_root *root)
    MUST_CHECK;
