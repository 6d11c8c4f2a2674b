// Where a program keeps its data, for the commands that read a process.
#pragma once

#include "model/type.h"

// A variable with a fixed address.
struct variable {
    const struct type *type;
    uint64_t address; // as it was linked
    uint32_t build;
    const char *unit; // the name of the unit that defines it, or NULL
};

enum {
    FRAME_ADDRESS = 1000, // in place of a register: the stack pointer before the call
};

// A member function's `this` lies at `offset` from a register, for as long as the function runs.
struct this_slot {
    uint64_t function, size; // the function's address and length
    int64_t offset;
    unsigned base_register;
};
