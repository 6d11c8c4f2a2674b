// Stack frames as the compiler described them: how to get from one to its caller's, and where its
// variables lie. All of it holds at one address of the code, since optimized code moves a variable
// from register to stack and back as it goes.
#pragma once

#include "model/type.h"

enum {
    MAX_REGISTERS = 32, // the general ones, numbered as the machine's psABI does for unwinding
    MAX_LOADS = 3,
};

enum formula_base {
    FROM_NOWHERE, // the compiler does not say, or in a way that a formula cannot express
    FROM_ZERO,
    FROM_REGISTER,
    FROM_FRAME_ADDRESS, // the stack pointer before the call that made the frame
    FROM_LOAD_BIAS,     // how far from its linked addresses the module lies
};

// How to compute a word: add an offset to the base, and then, `loads` times, read the word at that
// address and add the next offset. {FROM_REGISTER, 6, 1, {-8, 16}} is *(rbp - 8) + 16.
struct formula {
    enum formula_base base;
    unsigned register_number;
    unsigned loads;
    uint64_t offsets[MAX_LOADS + 1];
};

// What the registers were in the caller.
struct unwind_rule {
    struct formula frame_address;
    struct formula registers[MAX_REGISTERS];
    uint32_t stated; // a bit for each register that has a formula; the psABI decides on the others
    unsigned return_register; // which of them is the address to return to
    bool is_signal_frame;     // so the caller was interrupted, and did not call
};

// A variable, or one of the pieces that an optimizer has cut it into.
struct piece_of_variable {
    struct formula formula;
    bool is_value; // the formula gives its bytes, not their address
    uint64_t size; // UNKNOWN for the whole variable
};

// Without optimization a variable has its place from the start of its block, and holds old bytes
// there until its declaration has run. Those that are declared further down are left out.
struct frame_variable {
    const struct type *type;
    const char *unit; // the name of the unit that declares it, or NULL
    const struct piece_of_variable *pieces;
    size_t piece_count;
    bool is_constructed; // the code is past its declaration
    bool is_assigned;    // it is a parameter, or the compiler vouches for its value
};

// The variables that are in scope, with those of the functions that were inlined there.
struct frame_scope {
    const struct frame_variable *variables;
    size_t count;
};
