// One path through a function's machine code, as three kinds of operation that are the same on x86,
// x64 and Arm64. That is enough to follow a pointer from register to register:
//
//   mov  rax, [rcx + 8]        LOAD   rax = [rcx + 8]
//   push rax                   SET    rsp = rsp - 8,  STORE [rsp] = rax
//   imul rax, rdx              SET    rax = unknown
//
// The path takes every plain jump and no conditional one, and does not enter the functions that it
// calls. Capstone decodes the instructions.
#pragma once

#include "base/memory.h"
#include "base/vector.h"
#include "target/target.h"

// The machine's general registers are numbered from STACK_POINTER on.
enum {
    ZERO_REGISTER,    // always 0
    UNKNOWN_REGISTER, // stands for whatever is not followed, such as a vector register
    SCRATCH_REGISTER, // holds an operand on its way from memory
    STACK_POINTER,
    THIS_REGISTER, // in which Windows passes `this`
    REGISTER_COUNT = THIS_REGISTER + 31,
};

// Two registers and a constant, added up.
struct sum {
    uint8_t base, index;
    uint64_t constant;
};

struct operation {
    enum {
        OPERATION_SET,   // target = value
        OPERATION_LOAD,  // target = [address]
        OPERATION_STORE, // [address] = value
    } kind;
    uint8_t target;
    uint8_t size; // of what is loaded or stored
    struct sum address, value;
};

typedef VECTOR(struct operation) operation_list;

// Appends the operations of the function that `code` holds. Returns whether the path came to the
// function's return; it ends early where it cannot be followed, and at once without Capstone.
bool list_operations(const struct target *target, struct bytes code, operation_list *operations);
