// The tables that the runtime asks for, since it reads no symbols or debug info: where each member
// function of a module keeps `this`, and which functions `trace --function` names.
#pragma once

#include "inputs/inputs.h"
#include "live/runtime/format.h"

// Each is a whole block but for its header, or NULL if the file cannot be read or has nothing to
// tell.
struct module_tables {
    struct frames_block *frames, *selection;
};

struct module_tables module_tables_build(const struct module_block *module,
                                         const struct inputs_options *options,
                                         const string_list *functions);
void module_tables_free(struct module_tables *tables);

static inline uint64_t frames_block_size(uint64_t capacity)
{
    return sizeof(struct frames_block) + capacity * sizeof(struct frame_entry);
}

// Whether the file is the one that was loaded: by build id, or else by its size and time.
bool module_is_file(const struct module_block *module, const struct image *image);
