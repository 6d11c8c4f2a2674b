// Which calls have ended, although exceptions and longjmp skip exit hooks. The stack pointer tells:
// a call is gone once something runs above it. Replay decides by this, and so does the runtime when
// it filters, so that the two agree.
#pragma once

#include "live/runtime/format.h"

#include <stdbool.h>
#include <stddef.h>

enum {
    // Further apart than this, two frames are on different stacks, as a signal handler's can be.
    MAX_STACK_SIZE = (64 << 20) / 16,
};

// What an entry's record says.
struct call_mark {
    uint64_t function, site;
    uint32_t stack; // in units of 16 bytes, wrapping round
    uint8_t exceptions;
};

// Whether a position lies at or above a call's stack pointer, so that the call cannot have made it.
static inline bool lies_above(uint32_t position, uint32_t stack)
{
    return ((position - stack) & ((1U << STACK_BITS) - 1)) < MAX_STACK_SIZE;
}

// Whether a new call shows that `open` is gone. An inlined call shares the frame and the return
// address of the function that it is in.
static inline bool entry_ends_call(const struct call_mark *entered, unsigned reach,
                                   const struct call_mark *open)
{
    bool is_inlined = entered->site == open->site && entered->function != open->function &&
                      lies_above(open->stack, entered->stack);

    return lies_above(entered->stack + reach / 2U, open->stack) && !is_inlined;
}

// The depth, from 1, of the open call that an exit belongs to; 0 if it has none, as in a forked
// child. Each of the `count` calls has `size` bytes, and starts with its mark.
static inline size_t find_exited_call(const void *calls, size_t count, size_t size,
                                      uint64_t function, uint32_t stack, bool is_frame_gone)
{
    size_t match = 0;

    // In a recursion, the calls below the stack pointer are gone, and an outer one is leaving.
    for (size_t depth = count; depth > 0; depth--) {
        const struct call_mark *call = (const void *)((const char *)calls + (depth - 1) * size);
        bool is_gone = lies_above(stack - 1, call->stack);

        if (call->function == function &&
            (!match || (is_frame_gone ? is_gone : call->stack == stack)))
            match = depth;
        if (match && !is_gone)
            break;
    }
    return match;
}
