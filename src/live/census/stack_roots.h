// The variables of every thread's live frames, as places to start counting from.
//
// An optimizer keeps a variable in a register, or cuts it into pieces and scatters those. Such a
// one is put together again in an area of its own, at KERNEL_ADDRESSES, so that its pointers can be
// followed like any others. Pieces that are lost are zero there.
#pragma once

#include "live/census/classes.h"

struct stack_root {
    struct slot_type type;
    uint64_t address, count;
    bool is_constructed, is_assigned; // see struct frame_variable
    bool is_in_frame;
};

typedef VECTOR(struct stack_root) stack_root_list;

// The stacks that could not be followed to their end, and where the first of them stopped.
struct unwinding {
    size_t cut_short;
    uint32_t thread;
    uint64_t address; // 0 on a machine whose stacks are not unwound
};

struct stacks {
    stack_root_list roots; // no two of them overlap

    // The lowest in use on each stack. A thread has a second while a signal handler runs on its
    // own.
    VECTOR(uint64_t) pointers;
};

struct unwinding stacks_read(struct stacks *stacks, struct memory *memory, struct classes *classes);
void stacks_free(struct stacks *stacks);
