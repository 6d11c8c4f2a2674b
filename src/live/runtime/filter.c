#include "live/runtime/filter.h"

#include <errno.h>
#include <sys/mman.h>

enum {
    FIRST_CAPACITY = 256,
};

static bool grow(struct open_calls *calls)
{
    int saved = errno;
    size_t capacity = calls->capacity ? 2 * calls->capacity : FIRST_CAPACITY;
    size_t size = sizeof(struct open_call);
    void *items =
        calls->items ? mremap(calls->items, calls->capacity * size, capacity * size, MREMAP_MAYMOVE)
                     : mmap(NULL, capacity * size, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (items == MAP_FAILED)
        runtime.header->room_error = errno;
    else
        *calls = (struct open_calls){items, calls->count, capacity};
    errno = saved;
    return items != MAP_FAILED;
}

static bool is_selected(uintptr_t function, const struct loaded_module *module)
{
    const struct frames_block *selection = module ? module->selection : NULL;

    if (!runtime.header->selects_functions)
        return true;
    if (!selection ||
        !selection->entries[find_frame_slot(selection, function - module->bias)].function)
        return false;
    if (!runtime.header->has_selected)
        runtime.header->has_selected = true;
    return true;
}

bool open_calls_push(struct open_calls *calls, struct call_mark mark,
                     const struct loaded_module *module)
{
    uint32_t outer = calls->count ? calls->items[calls->count - 1].level : 0;

    if (calls->count == calls->capacity && !grow(calls))
        return false;
    calls->items[calls->count++] =
        (struct open_call){mark, outer ? outer + 1 : is_selected(mark.function, module)};
    return true;
}

void open_calls_free(struct open_calls *calls)
{
    struct open_calls old = *calls;

    *calls = (struct open_calls){0};
    if (old.items)
        munmap(old.items, old.capacity * sizeof *old.items);
}
