// A thread's registers, and what each machine's calling convention says about them.
#pragma once

#include "model/frame.h"

// Register numbers are those of the psABI's unwind tables.
struct calling_convention {
    unsigned stack_register;
    uint32_t preserved;    // a bit for each register that a function leaves as it found it
    uint64_t address_mask; // removes the signature of a return address
};

struct registers {
    uint64_t values[MAX_REGISTERS];
    uint32_t known; // a bit for each
};

struct thread_state {
    uint32_t id;
    uint64_t stack_pointer;

    const struct calling_convention *convention; // NULL where stacks cannot be unwound
    uint64_t program_counter;
    struct registers registers;
};

// `saved` is the general registers, as ptrace and core files lay them out. `machine` is ELF's
// number. Returns false for a machine that is not known.
bool thread_state_read(struct thread_state *thread, unsigned machine, struct bytes saved);
