// Reads the builds' units into the catalog.
//
// Any thread scans a unit and fingerprints its records. The calling thread takes the units in
// order and has libdwarf decode the records that are new, while the others scan ahead. The order is
// that of the file, so nothing depends on the number of threads.
#pragma once

#include "dwarf/decoder.h"
#include "program/build.h"
#include "program/candidates.h"
#include "program/catalog.h"

struct reader_options {
    struct decoder_options decoder;
    unsigned threads;
    // Told how many of a build's bytes are read, and with a NULL name at the end. May be NULL.
    void (*on_progress)(const char *name, uint64_t done, uint64_t total);
};

struct reading {
    const struct keywords *wanted;
    // Asked after each unit that adds something; true ends the reading. May be NULL.
    bool (*is_enough)(void *context);
    void *context;
};

struct reader *reader_new(struct store *store, struct catalog *catalog, problem_list *problems,
                          struct reader_options options);
void reader_free(struct reader *reader);

// Loads and unloads the builds as needed. Returns false if the reading was ended early.
bool reader_read(struct reader *reader, struct build *const *builds, size_t count,
                 const struct reading *reading);
