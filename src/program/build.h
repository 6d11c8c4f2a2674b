// A build: one input image, with all the files that its debug info is spread over.
#pragma once

#include "index/source.h"
#include "locate/search.h"
#include "object/container.h"
#include "object/symbols.h"
#include "program/problem.h"

struct build {
    uint32_t id; // counted from 1
    struct image *binary;
    enum image_origin origin;
    bool is_extra; // from --types-from
    const struct locate_options *locate;
    unsigned threads;

    struct search *debug_search; // NULL where the binary has its own DWARF
    bool is_broken;              // it has been reported, and is not read again
    bool has_been_read;
    bool has_reported_all; // that is missing or damaged, so a second loading stays quiet
    struct symbols *symbols;

    // While it is loaded:
    VECTOR(struct search *) companions; // dwz, dwp and dwo files
    VECTOR(struct source *) sources;
    struct source *shared;
    struct source *prepared;   // not yet among `sources`
    unit_list units;           // to read, apart from those of `shared` that they import
    struct source *unfinished; // whose units are not all in `units` yet; or NULL
    size_t taken;              // of its units
};

void build_close(struct build *build);

// The image with the DWARF, or NULL.
struct image *build_debug_image(const struct build *build);

// Does the costly part of loading an object, and returns its source. Any thread may call it. For
// other builds, and on any failure, it returns NULL and leaves everything to build_load.
const struct source *build_prepare(struct build *build);

// Finds and opens the debug info, if it is not open. Returns false if there is nothing to read.
// What is missing is added to `problems` the first time.
bool build_load(struct build *build, problem_list *problems);

// Adds the next batch to `units`. Returns false if there is none. The build is broken if what has
// been read of it turns out to be unsound.
bool build_find_more_units(struct build *build, problem_list *problems);
void build_unload(struct build *build);

// Bytes of memory that unloading would free.
uint64_t build_memory(const struct build *build);

struct symbols *build_symbols(struct build *build);

// For split.c: opens one more source of the build, which the caller then owns.
struct error *build_open_source(const struct build *build, const struct image *image,
                                enum debug_flavor flavor, struct source **result) MUST_CHECK;

// "NAME: `what`, and why the nearest miss was refused", with a pointer to `layoutdump locate`.
struct error *build_missing_file(const struct build *build, const struct search *search,
                                 const char *what, const char *cure) MUST_CHECK;
