// Reads a build's units into the sink. These are the parts of struct frontend that take its state.
//
//   any thread:     unit -> outline -> candidates, each with its fingerprint
//   calling thread: in unit order: is the fingerprint new? -> libdwarf -> store -> catalog
//
// The order is that of the file, so nothing depends on the number of threads.
#pragma once

#include "frontend/frontend.h"

void *unit_reader_new(const struct type_sink *sink, const struct read_options *options,
                      size_t slots);
void unit_reader_free(void *state);
void unit_reader_prepare(void *state, struct build *build, size_t slot,
                         const struct keywords *wanted);
bool unit_reader_read(void *state, struct build *build, size_t slot,
                      const struct read_request *request);
