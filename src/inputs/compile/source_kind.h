// What a file is, by the ending of its name, as compilers take it.
#pragma once

#include "model/toolchain.h"

struct source_kind {
    const char *ending;
    enum language language; // LANGUAGE_OTHER for .h, which can be either
    bool is_header;
};

// NULL for what is no C or C++.
const struct source_kind *source_kind_of(const char *path);
