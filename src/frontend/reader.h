// Reads the types of many builds into one sink, each through its own front end.
#pragma once

#include "frontend/frontend.h"

struct reader *reader_new(struct type_sink sink, struct read_options options);
void reader_free(struct reader *reader);

// Loads and unloads the builds as needed; they are the same at each call. Returns false if the
// request ended the reading early.
bool reader_read(struct reader *reader, const build_list *builds,
                 const struct read_request *request);
