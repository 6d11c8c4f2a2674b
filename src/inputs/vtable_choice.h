// Which vtable symbol is a class's own. A symbol gives only a name, and names are not unique: where
// a name has two layouts, using the other's vtable would be silently wrong.
#pragma once

#include "inputs/inputs.h"

struct vtable_choice {
    const struct class_symbol *symbol; // NULL if no input has the bytes
    bool is_certain;
};

// Everything below does this first, if it has not been done.
void index_vtable_symbols(struct inputs *inputs);

// Those of the record's name, whoever they belong to.
const struct class_symbol *find_vtable_symbols(struct inputs *inputs, const struct record *record);

struct vtable_choice choose_vtable(struct inputs *inputs, const struct shape *shape);

// The next candidate after `previous`; the first, if that is NULL.
struct vtable_choice next_vtable(struct inputs *inputs, const struct shape *shape,
                                 const struct class_symbol *previous);

// Whether a symbol of a given build can be this class's, and whether it must be.
bool symbol_may_belong(struct inputs *inputs, const struct shape *shape, uint32_t build,
                       bool *is_certain);
