// The slots of one vftable.
//
// A table holds the functions that its vfptr's class introduced, and then those of each class that
// has it as its primary base. An override takes no new slot, unless its result needs adjusting.
//
// Unlike in the Itanium ABI, an override does not expect `this` to point at its own class, but at
// the base that introduced the function, as that base lies in the override's class. A thunk is
// needed only where a further class moves the two apart, or where a second base has the function.
#pragma once

#include "abi/microsoft/vptrs.h"
#include "abi/overrider.h"
#include "layout/vtables.h"

struct slot_builder {
    struct layouts *layouts;
    struct layout *layout;
    struct arena *arena;
    struct overriders overriders;
};

// Fills in the slots of the table whose `owner` adds the vfptr. Returns false if the stated slots
// contradict the rules.
bool list_slots(struct slot_builder *builder, struct vftable *table);

// How far into a class of the hierarchy one of its own functions expects `this`; or UNKNOWN.
uint64_t adjustor_of(struct slot_builder *builder, const struct shape *shape,
                     const struct virtual_function *function);
