// Holds every thread of a process still, through ptrace. The kernel lets a traced thread go when
// its tracer ends, however that happens, so no process is left stopped as it would be by SIGSTOP.
#pragma once

#include "live/process/memory.h"

#include <sys/types.h>

struct held_thread {
    pid_t id;
    int signal; // that it was about to receive, and is given on release
    bool is_stopped;
};

struct pause {
    VECTOR(struct held_thread) threads;
};

// Notes each thread's registers in `memory`, and fails if they have not all stopped within `limit`
// nanoseconds. pause_end must follow, after a failure too.
//
// A thread that has been asked to stop, and has not, cannot be let go: it would stop later, for as
// long as its tracer lives. So the calling thread must end after pause_end.
struct error *pause_begin(pid_t process, uint64_t limit, struct pause *pause, struct memory *memory)
    MUST_CHECK;
void pause_end(struct pause *pause);

// A thread of the process that has not exited: the main one if possible. /proc shows no memory for
// a main thread that has called pthread_exit. 0 if there is none.
pid_t find_running_thread(pid_t process);

// Why a process cannot be read, from the errno of the attempt.
struct error *explain_no_access(pid_t process, int cause) MUST_CHECK;
