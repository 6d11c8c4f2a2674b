// Holds every thread of a process still, through ptrace. The kernel lets a traced thread go when
// its tracer ends, however that happens, so no process is left stopped as it would be by SIGSTOP.
#pragma once

#include "live/process/memory.h"

#include <signal.h>

struct held_thread {
    pid_t id;
    int signal; // that it was about to receive, and is given on release
};

struct pause {
    VECTOR(struct held_thread) threads;
    sigset_t old_mask;
};

// Notes each thread's stack pointer in `memory`. pause_end must follow, after a failure too.
struct error *pause_begin(pid_t process, struct pause *pause, struct memory *memory) MUST_CHECK;
void pause_end(struct pause *pause);

// Why a process cannot be read, from the errno of the attempt.
struct error *explain_no_access(pid_t process, int cause) MUST_CHECK;
