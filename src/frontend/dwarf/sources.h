// All the DWARF of one build: each source (see scan/source.h) that holds some of its units.
//
// Most builds have one. Split DWARF adds one for each .dwo or .dwp, dwz adds the file that programs
// share, and gcc's LTO objects keep their types in sections of their own. See linked_files.h
// for two more kinds.
#pragma once

#include "frontend/build.h"
#include "frontend/dwarf/scan/source.h"

struct sources {
    VECTOR(struct source *) list;
    struct source *shared;     // the dwz file, or NULL
    struct source *prepared;   // not yet in `list`
    unit_list units;           // to read, apart from those of `shared` that they import
    struct source *unfinished; // whose units are not all in `units` yet; or NULL
    size_t taken;              // of its units
    struct map modules;        // that have been searched for
};

static inline struct sources *sources_of(const struct build *build)
{
    return build->debug_info;
}

// Does the costly part of opening an object, and returns its source. Any thread may call it. For
// other builds, and on any failure, it returns NULL and leaves everything to sources_open.
const struct source *sources_prepare(struct build *build);

// Finds the first batch of units.
struct error *sources_open(struct build *build, problem_list *problems) MUST_CHECK;
void sources_close(struct build *build);
uint64_t sources_memory(const struct build *build);

// Adds the next batch to `units`. Returns false if there is none. The build is broken if what has
// been read of it turns out to be unsound.
bool sources_find_more_units(struct build *build, problem_list *problems);
void sources_find_all_units(struct build *build, problem_list *problems);

// Opens one more source of the build, which the caller then owns.
struct error *sources_open_one(const struct build *build, const struct image *image,
                               enum debug_flavor flavor, struct source **result) MUST_CHECK;
