// What a census is taken of: a process or a core file, with the debug info of its modules.
#pragma once

#include "live/census/allocator.h"
#include "live/process/modules.h"

#include <sys/types.h>

struct census_source {
    pid_t process;        // or 0
    uint64_t pause_limit; // how many nanoseconds its threads get to stop
    const char *core_path, *program_path;
    const string_list *extra_inputs;
};

struct census_target {
    const char *name; // for messages: "process 12" or the core's path
    struct inputs *inputs;
    struct arena arena;
    struct memory memory;
    VECTOR(uint64_t) biases; // by build: how far from its linked addresses it lies; or UNKNOWN
    uint64_t modules_hash;
    struct code_map code;
    struct allocator allocator; // known once there is memory
    bool knows_code;
};

// Reads the debug info. Of a running process it reads only the list of files. What is wrong with a
// library goes to the program's problems. The target must be closed after a failure too.
struct error *census_target_open(struct census_target *target, const struct census_source *source,
                                 const struct inputs_options *options) MUST_CHECK;
void census_target_close(struct census_target *target);

// Copies a running process's memory. `is_stale` tells that it now has other modules, so that the
// target must be opened again. With `keeps_memory`, a failure leaves the earlier copy.
struct error *census_target_refresh(struct census_target *target,
                                    const struct census_source *source, bool keeps_memory,
                                    bool *is_stale) MUST_CHECK;
