// A build: one input image, with all the files that its debug info is spread over.
//
//   app  ->  app.debug  ->  common.dwz, app.dwp, main.dwo
//   binary   debug image    companions
#pragma once

#include "base/problem.h"
#include "binary/container.h"
#include "binary/locate/search.h"
#include "binary/symbols.h"

// --from: which format to read where a file has several.
enum debug_format {
    DEBUG_FORMAT_ANY,
    DEBUG_FORMAT_DWARF,
    DEBUG_FORMAT_BTF,
    DEBUG_FORMAT_PDB,
};

// Each but the first is the name of a front end. The list ends in NULL.
extern const char *const debug_format_names[];

struct build {
    uint32_t id; // counted from 1
    struct image *binary;
    enum image_origin origin;
    bool is_extra; // from --types-from
    const struct locate_options *locate;
    unsigned threads;
    enum debug_format from;

    struct search *debug_search;     // NULL where the binary has its own debug info
    const struct frontend *frontend; // NULL until the debug info has been found
    bool is_broken;                  // it has been reported, and is not read again
    bool has_been_read;
    bool has_reported_all; // that is missing or damaged, so a second loading stays quiet
    struct symbols *symbols;

    // While it is loaded:
    bool is_loaded;
    void *debug_info;                   // the front end's own
    VECTOR(struct search *) companions; // the searches for the files that the debug image names
};

typedef VECTOR(struct build *) build_list;

void build_close(struct build *build);

// Searches for a separate debug file if the binary needs one. It reports nothing.
void build_find_debug_image(struct build *build);

// The image with the debug info, or NULL.
struct image *build_debug_image(const struct build *build);

// Finds and opens the debug info, if it is not open. Returns false if there is nothing to read.
// What is missing is added to `problems` the first time.
bool build_load(struct build *build, problem_list *problems);

// The same, and then searches for every companion, which reading would do only as it goes.
bool build_load_whole(struct build *build, problem_list *problems);

void build_unload(struct build *build);

// Bytes of memory that unloading would free.
uint64_t build_memory(const struct build *build);

struct symbols *build_symbols(struct build *build);

// "NAME: `what`, and why the nearest miss was refused", with a pointer to `layoutdump locate`.
struct error *build_missing_file(const struct build *build, const struct search *search,
                                 const char *what, const char *cure) MUST_CHECK;
