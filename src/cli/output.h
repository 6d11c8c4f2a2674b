// Where results go: standard output, or a file that is replaced only once it is whole.
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "render/stream.h"

struct output {
    struct text text; // not yet written
    int descriptor;
    char *path;                    // NULL for standard output
    char *temporary, *destination; // NULL unless a file is being replaced
    int failure;                   // the errno of the first failed write
    bool replaces_file;            // one that is there already, and not empty
    bool guards_inputs;
};

// `path` is NULL or "-" for standard output. A file that the run reads from now on is not replaced.
struct error *output_open(const char *path, struct output *output) MUST_CHECK;

// For a file that is read in order to be rewritten, as a baseline is.
struct error *output_open_for_update(const char *path, struct output *output) MUST_CHECK;

// "PATH is both an input and the output".
struct error *output_clash(const char *path) MUST_CHECK;

// Writes the text if enough has gathered. Returns false once writing has failed.
bool output_flush(struct output *output);

struct stream output_stream(struct output *output);

// A pipe that its reader has closed is no error.
struct error *output_commit(struct output *output) MUST_CHECK;

// Leaves the old file as it was, unless the output has been committed.
void output_close(struct output *output);
