// The files that hold an object's types for it.
//
//   /Zi   the object has one record, LF_TYPESERVER2, and all its types are in the compiler's PDB
//   /Yu   its first record, LF_PRECOMP, stands for the types of the precompiled header, which are
//         in the object that /Yc made
#pragma once

#include "frontend/build.h"

struct companion {
    enum search_kind kind; // SEARCH_TYPE_SERVER or SEARCH_PRECOMPILED
    const char *path;      // on the machine that compiled it
    uint8_t identity[16];  // a GUID as it is printed, or a signature
    size_t identity_size;
};

// Returns false for an image that has all its types itself.
bool companion_of(const struct image *image, struct companion *companion);

// Searches once for each loading of the build, which owns the result.
struct error *companion_find(struct build *build, const struct companion *companion,
                             struct image **result) MUST_CHECK;
