// What the user says about which members may move.
#pragma once

#include "base/memory.h"

struct advice_options {
    const char *const *keep; // no member crosses one with any of these names
    size_t keep_count;
    bool ignores_intent; // the signs in intent.h count for nothing
};
