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
};

// `path` is NULL or "-" for standard output.
struct error *output_open(const char *path, struct output *output) MUST_CHECK;

// Writes the text if enough has gathered. Returns false once writing has failed.
bool output_flush(struct output *output);

struct stream output_stream(struct output *output);

// A pipe that its reader has closed is no error.
struct error *output_commit(struct output *output) MUST_CHECK;

// Leaves the old file as it was, unless the output has been committed.
void output_close(struct output *output);
