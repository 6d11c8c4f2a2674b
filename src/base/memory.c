#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    HUGE_PAGE = 2 << 20,
};

static void (*exhaustion_handler)(void);

void memory_on_exhaustion(void (*handler)(void))
{
    exhaustion_handler = handler;
}

static void *must_exist(void *memory)
{
    if (!memory && exhaustion_handler)
        exhaustion_handler();
    if (!memory)
        abort();
    return memory;
}

void free_at_exit(void *slot)
{
    free(*(void **)slot);
}

void *xmalloc(size_t size)
{
    return must_exist(malloc(MAX(size, 1)));
}

void *xcalloc(size_t count, size_t size)
{
    return must_exist(calloc(MAX(count, 1), size));
}

void *xreallocarray(void *old, size_t count, size_t size)
{
    return must_exist(reallocarray(old, MAX(count, 1), size));
}

char *xstrdup(const char *string)
{
    return must_exist(strdup(string));
}

char *xstrndup(const char *string, size_t length)
{
    return must_exist(strndup(string, length));
}

static void ask_for_huge_pages(void *buffer, size_t size)
{
#ifdef MADV_HUGEPAGE
    (void)madvise(buffer, size, MADV_HUGEPAGE);
#else
    (void)buffer, (void)size;
#endif
}

void *large_buffer_new(size_t size)
{
    if (size < HUGE_PAGE)
        return malloc(MAX(size, 1));

    void *buffer = NULL;
    if (posix_memalign(&buffer, HUGE_PAGE, size) != 0)
        return NULL;
    ask_for_huge_pages(buffer, size);
    return buffer;
}

void large_buffer_prepare(void *start, size_t size)
{
#ifdef MADV_POPULATE_WRITE
    (void)madvise(start, size, MADV_POPULATE_WRITE);
#else
    (void)start, (void)size;
#endif
}

void *xlarge_buffer(size_t size)
{
    return must_exist(large_buffer_new(size));
}

// Only Linux has to be told not to count untouched pages against its limit.
#ifndef MAP_NORESERVE
#define MAP_NORESERVE 0
#endif

void *sparse_buffer_new(size_t size)
{
    void *buffer = mmap(NULL, size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    return buffer == MAP_FAILED ? NULL : buffer;
}

void *xsparse_buffer(size_t size)
{
    return must_exist(sparse_buffer_new(size));
}

void *xzeroed_table(size_t size)
{
    if (size < HUGE_PAGE)
        return memset(xmalloc(size), 0, size);

    // A huge page starts at a multiple of its size, so more is mapped, and the rest given back.
    char *start = xsparse_buffer(size + HUGE_PAGE);
    size_t lead = align_up((uintptr_t)start, HUGE_PAGE) - (uintptr_t)start;
    if (lead)
        munmap(start, lead);
    munmap(start + lead + size, HUGE_PAGE - lead);
    ask_for_huge_pages(start + lead, size);
    return start + lead;
}

void zeroed_table_forget(void *table, size_t size)
{
    if (size >= HUGE_PAGE)
        (void)madvise(table, size, MADV_DONTNEED);
}

void zeroed_table_free(void *table, size_t size)
{
    if (size < HUGE_PAGE)
        free(table);
    else
        munmap(table, size);
}

void sort_array(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    if (count > 1)
        qsort(items, count, size, compare);
}

bool bytes_start_with(struct bytes bytes, const char *magic, size_t length)
{
    return bytes.size >= length && memcmp(bytes.data, magic, length) == 0;
}

bool bytes_equal(struct bytes a, struct bytes b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

const char *bytes_string(struct bytes bytes, uint64_t offset)
{
    if (offset >= bytes.size)
        return NULL;
    // A table that ends in a NUL needs no search, and nearly all do.
    if (bytes.data[bytes.size - 1] != 0 && !memchr(bytes.data + offset, 0, bytes.size - offset))
        return NULL;
    return (const char *)bytes.data + offset;
}
