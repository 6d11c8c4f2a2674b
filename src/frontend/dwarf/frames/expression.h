// DWARF expressions (DWARF 5, sections 2.5 and 2.6) to formulas.
//
// An expression is a program for a stack machine. It is run here once, on symbols in place of
// numbers: "DW_OP_breg6 -8; DW_OP_deref" leaves "the word at rbp - 8" on the stack. Compilers place
// objects and pointers with additions and loads alone. Anything more, such as the value that a
// register had on entry, gives FROM_NOWHERE.
#pragma once

#include "frontend/dwarf/scan/unit_root.h"
#include "model/frame.h"

struct expression_context {
    struct formula first;         // on the stack at the start, unless it is FROM_NOWHERE
    struct formula frame_base;    // of the function, for DW_OP_fbreg
    const struct unit_root *root; // for DW_OP_addrx; or NULL

    // A PLT's rule tests the low bits of the program counter, which loading does not change.
    bool knows_counter;
    uint64_t counter_register, counter;
};

typedef VECTOR(struct piece_of_variable) piece_list;

// Appends a variable's pieces, or nothing if it lies nowhere.
void expression_read_pieces(struct bytes expression, const struct expression_context *context,
                            piece_list *pieces);

// What an expression computes, or the content of the register that it names.
struct formula expression_read(struct bytes expression, const struct expression_context *context);

// The word at the address that a formula gives.
struct formula formula_load(struct formula address);
