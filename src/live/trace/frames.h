// The table that tells the runtime where each member function of a module keeps `this`.
#pragma once

#include "inputs/inputs.h"
#include "live/runtime/format.h"

// A whole block but for its header; NULL if the file cannot be read or has nothing to tell. The
// caller frees it.
struct frames_block *frames_build(const struct module_block *module,
                                  const struct inputs_options *options, uint64_t *size);

// Whether the file is the one that was loaded: by build id, or else by its size and time.
bool module_is_file(const struct module_block *module, const struct image *image);
