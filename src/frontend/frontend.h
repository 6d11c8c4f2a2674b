// The seam between debug formats and the rest of the program.
//
// A front end turns one format into the types of model/. It is the only code that knows the
// format's tags and versions: what the format cannot record, it says in each type's toolchain (see
// enum recorded_fact). For each build, reader.c calls it in this order:
//
//   probe -> [prepare] -> open -> read, once for each round of a query -> close
//
// To add a format, fill in a struct frontend in a folder of its own, and list it in frontends.c.
#pragma once

#include "frontend/build.h"
#include "model/catalog.h"
#include "model/keywords.h"
#include "model/store.h"

// A large program repeats each type in hundreds of units. A front end may keep an index by which it
// skips the repeats; the other two modes exist to test that index.
enum index_mode {
    INDEX_USED,
    INDEX_UNUSED,   // --no-index: decode every record
    INDEX_VERIFIED, // --verify-index: decode every record, and report where the index is wrong
};

// Some types are named only by a mangled name, which the C++ ABIs in abi/ know how to read. Each
// function appends nothing and returns false for a name that it cannot read.
struct demangler {
    bool (*add_function_name)(struct text *text, const char *symbol);
    bool (*add_type_name)(struct text *text, const char *mangled);
};

struct read_options {
    unsigned threads;
    enum index_mode index_mode;
    enum debug_format from;
    const char *base_btf_path; // what a kernel module's BTF continues; or NULL
    bool has_many_builds;      // so that nothing may be compared by its place in one file
    bool wants_implicit_methods;
    bool wants_values; // what reading a process needs: variables, enumerators, template arguments
    bool wants_named_values; // with `wants_values`: the catalog's enums and named variables
    bool wants_only_frames;  // no types, but where member functions keep `this`
    struct demangler demangler;

    // Told how many of a build's bytes are read, and with a NULL name at the end. May be NULL.
    void (*on_progress)(const char *name, uint64_t done, uint64_t total);
};

// Where all that is read goes.
struct type_sink {
    struct store *store;
    struct catalog *catalog;
    problem_list *problems;
};

// One round of reading.
struct read_request {
    const struct keywords *wanted;
    // Asked whenever something has been added; true ends the reading. May be NULL.
    bool (*is_enough)(void *context);
    void *context;
};

struct frontend {
    const char *name; // as --from spells it
    // The format says less than the others, so a separate debug file in one of those comes first.
    bool is_last_resort;
    const char *library_name; // of the library that it reads with, for --version; or NULL
    const char *(*library_version)(void);

    // Whether the image itself holds types in this format. Any thread may call it.
    bool (*probe)(const struct image *image);

    // Whether it names other files that do, as a Mach-O program names its objects. This is asked
    // only when no debug file is found, and the build then has no debug image. May be NULL.
    bool (*probe_references)(const struct image *image);

    // Opens the build's debug image into `build->debug_info`. It may leave files that the image
    // refers to until they are read, or until `find_companions` asks for them all.
    struct error *(*open)(struct build *build, problem_list *problems);
    void (*find_companions)(struct build *build, problem_list *problems);
    uint64_t (*memory)(const struct build *build); // the bytes that closing would free
    void (*close)(struct build *build);

    // The front end's state across builds, such as which types it has met. Up to `slots` builds are
    // prepared at a time. The sink and the options outlive the state.
    void *(*new_state)(const struct type_sink *sink, const struct read_options *options,
                       size_t slots);
    void (*free_state)(void *state);

    // Does what it can of `open` and `read` ahead of time, on any thread, and reports nothing. The
    // slot is the build's own until `read` returns. May be NULL.
    void (*prepare)(void *state, struct build *build, size_t slot, const struct keywords *wanted);

    // Adds the wanted types to the sink, in the order of the file. Returns false if the request
    // ended the reading early. Sets `build->is_broken` if none of the build can be trusted.
    bool (*read)(void *state, struct build *build, size_t slot, const struct read_request *request);

    // Appends the store's path of every source file of a build that is loaded whole. May be NULL.
    void (*list_sources)(struct build *build, struct store *store, string_list *paths);

    // What reading a process's stacks needs (see frames.h). NULL where the format has none of it.
    const struct frame_reader *frames;
};

// In order of preference, for a file that holds several formats. It ends in NULL.
extern const struct frontend *const frontends[];

// The first that can read the image and that --from allows, or NULL.
const struct frontend *frontend_for(const struct image *image, enum debug_format wanted);

// The same for a build's own binary, but NULL where a separate debug file is to be sought first.
const struct frontend *frontend_for_binary(const struct build *build);
