// Source paths as a repository's users know them. CI systems place a finding by its path from the
// repository's root, whichever folder the step ran in.
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "report/report.h"

struct repository {
    const char *here; // the current directory
    const char *root; // of the work tree that it lies in; or NULL
    struct map relative_by_path, shown_by_path, folders;
    struct arena arena;
};

void repository_open(struct repository *repository);
void repository_close(struct repository *repository);

// The path from the root; outside any repository, from the current directory. NULL for a file that
// lies elsewhere.
const char *repository_relative(struct repository *repository, const char *path);

// The best name for a place in a message: that path, or else one by which the file can be found.
const char *repository_show(struct repository *repository, const struct report_place *place);

// As is_system_type, but a project is the user's own even if it is checked out in /usr/share.
bool repository_is_system(const struct repository *repository, const struct report *report,
                          const struct report_place *place);

// The first of the places where a type is declared, from which `next` leads to the others. Its
// path is NULL for a type that has none at all.
static inline struct report_place report_first_place(const struct report *report)
{
    if (!report->path && report->other_places)
        return *report->other_places;
    return (struct report_place){report->file, report->path, report->line, report->other_places};
}
