// Walks a thread's stack from the innermost frame outwards.
//
// Nothing on a stack says where one frame ends: optimized code keeps no chain of frame pointers.
// But for each address of its code, a module's unwind table has a rule that gives the caller's
// registers from the current ones. Among them is the return address, which leads to the next rule.
#pragma once

#include "live/process/memory.h"

struct frame {
    uint64_t address; // in the code: of the next instruction, or within a call that is under way
    uint64_t stack_pointer;
    uint64_t frame_address; // see FROM_FRAME_ADDRESS; 0 if it is not known
    struct registers registers;
};

typedef VECTOR(struct frame) frame_list;

// The rule for an address of the process, or NULL.
typedef const struct unwind_rule *unwind_rule_finder(void *context, uint64_t address);

// Appends the thread's frames. Returns whether the last is the one that the thread began with.
bool unwind_thread(const struct memory *memory, const struct thread_state *thread,
                   unwind_rule_finder *find_rule, void *context, frame_list *frames);

// Fails where it needs a register that a later call has overwritten, or memory that is not there.
bool frame_evaluate(const struct memory *memory, const struct frame *frame, uint64_t load_bias,
                    const struct formula *formula, uint64_t *value);
