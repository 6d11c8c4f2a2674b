#include "base/arena.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

enum {
    FIRST_BLOCK_SIZE = 1000, // malloc keeps blocks of this size at hand,
    MAX_BLOCK_SIZE = 4 << 20,
    ARENA_ALIGN = 8,
    SMALLEST_PAGE = 4096,
};

struct arena_block {
    struct arena_block *previous;
    uint64_t data[];
};

static void add_block(struct arena *arena, size_t needed)
{
    size_t usual = MAX(arena->next_block_size, (size_t)FIRST_BLOCK_SIZE);
    size_t size = MAX(needed, usual);
    struct arena_block *block = xlarge_buffer(sizeof *block + size);

    block->previous = arena->blocks;
    arena->blocks = block;
    arena->next = (char *)block->data;
    arena->room = size;
    arena->next_block_size = MIN(2 * usual, (size_t)MAX_BLOCK_SIZE);
}

static void *reserve(struct arena *arena, size_t size)
{
    size = align_up(MAX(size, 1), ARENA_ALIGN);
    if (size > arena->room)
        add_block(arena, size);

    void *memory = arena->next;
    arena->next += size;
    arena->room -= size;
    return memory;
}

void *arena_alloc(struct arena *arena, size_t size)
{
    return memset(reserve(arena, size), 0, size);
}

void *arena_alloc_aligned(struct arena *arena, size_t size, size_t align)
{
    char *memory = arena_alloc(arena, size + align - ARENA_ALIGN);

    return memory + (align_up((uintptr_t)memory, align) - (uintptr_t)memory);
}

void *arena_copy(struct arena *arena, const void *data, size_t size)
{
    return size ? memcpy(reserve(arena, size), data, size) : NULL;
}

char *arena_strndup(struct arena *arena, const char *string, size_t length)
{
    char *copy = reserve(arena, length + 1);
    memcpy(copy, string, length);
    copy[length] = '\0';
    return copy;
}

char *arena_strdup(struct arena *arena, const char *string)
{
    return arena_strndup(arena, string, strlen(string));
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    SCOPED(text_free) struct text text = {0};
    va_list arguments;

    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    return arena_strndup(arena, text_string(&text), text.length);
}

void arena_free(struct arena *arena)
{
    while (arena->blocks) {
        struct arena_block *previous = arena->blocks->previous;
        free(arena->blocks);
        arena->blocks = previous;
    }
    *arena = (struct arena){0};
}

void arena_warm_up(struct arena *arena, size_t size)
{
    if (size > arena->room)
        add_block(arena, size);
    for (size_t at = 0; at < size; at += SMALLEST_PAGE)
        arena->next[at] = 0;
}

void arena_adopt(struct arena *arena, struct arena *other)
{
    struct arena_block **oldest = &arena->blocks;

    while (*oldest)
        oldest = &(*oldest)->previous;
    *oldest = other->blocks;
    *other = (struct arena){0};
}
