// Static archives: GNU, BSD and thin. Rust's rlibs and MinGW's libraries are the same format.
#pragma once

#include "base/cursor.h"
#include "base/error.h"
#include "base/text.h"

struct archive {
    struct cursor cursor;
    struct bytes long_names;
    bool is_thin;

    // The member that archive_next found. A thin archive stores only its path, as the name.
    struct text member_name;
    struct bytes member;
};

bool archive_recognize(struct bytes bytes);
struct archive archive_begin(struct bytes bytes);
void archive_end(struct archive *archive);

// Steps over symbol indices. Sets `*found` to false at the end.
struct error *archive_next(struct archive *archive, bool *found) MUST_CHECK;
