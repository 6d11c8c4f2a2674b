// A running process. It is never written to. Errors do not repeat its id, and `memory` must be
// freed after a failure too.
#pragma once

#include "live/process/memory.h"

#include <sys/types.h>

// Only which files it has mapped: nothing is paused, and no memory is read.
struct error *live_list_files(pid_t process, struct memory *memory) MUST_CHECK;

// Pauses it for as long as copying takes. All else is then done on the copy. It gives up if the
// threads take more than `pause_limit` nanoseconds to stop.
struct error *live_copy(pid_t process, uint64_t pause_limit, unsigned threads,
                        struct memory *memory) MUST_CHECK;

// Whether it has exited, or does within a moment: a process that is killed fails calls before then.
bool live_has_ended(pid_t process);

// A path that opens the very file that is mapped, even in a container or after it was replaced.
char *live_path_of(pid_t process, const struct memory *memory, const struct mapping *mapping);
