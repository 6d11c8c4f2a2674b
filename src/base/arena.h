// An arena: many small allocations that are released together. A zeroed arena is ready for use.
#pragma once

#include "base/memory.h"

struct arena {
    struct arena_block *blocks;
    char *next;
    size_t room;
    size_t next_block_size;
};

// The memory is zeroed.
void *arena_alloc(struct arena *arena, size_t size) __attribute__((returns_nonnull));
void *arena_alloc_aligned(struct arena *arena, size_t size, size_t align);
void *arena_copy(struct arena *arena, const void *data, size_t size);
char *arena_strdup(struct arena *arena, const char *string);
char *arena_strndup(struct arena *arena, const char *string, size_t length);
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2);
void arena_free(struct arena *arena);

// Makes sure that the next `size` bytes can be allocated without a page fault.
void arena_warm_up(struct arena *arena, size_t size);

// What is in `other` then lives as long as `arena`, and `other` is empty.
void arena_adopt(struct arena *arena, struct arena *other);

#define ARENA_NEW(arena, type) ((type *)arena_alloc(arena, sizeof(type)))
#define ARENA_ARRAY(arena, type, count) ((type *)arena_alloc(arena, (count) * sizeof(type)))
#define ARENA_COPY_VECTOR(arena, vector) \
    arena_copy(arena, (vector)->items, (vector)->count * sizeof(*(vector)->items))
