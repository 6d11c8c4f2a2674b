// `trace --function` and `--depth`. A thread keeps all its open calls here, also those that are not
// recorded, since a call's depth counts from the outermost one that matched.
#pragma once

#include "live/runtime/nesting.h"
#include "live/runtime/runtime.h"

struct open_call {
    struct call_mark mark;
    uint32_t level; // from 1; or 0 outside any call that matched
};

// Zeroed, it is empty. Its memory is mapped, not taken from the heap.
struct open_calls {
    struct open_call *items;
    size_t count, capacity;
};

// Returns false if there is no memory for it. `module` is the function's, or NULL.
bool open_calls_push(struct open_calls *calls, struct call_mark mark,
                     const struct loaded_module *module);
void open_calls_free(struct open_calls *calls);

static inline bool call_is_recorded(const struct open_call *call)
{
    return call->level && (!runtime.header->max_depth || call->level <= runtime.header->max_depth);
}
