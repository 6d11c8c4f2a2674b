// Allocation, ownership and small arithmetic that every folder uses.
//
// The x* functions abort when memory runs out. A size that comes from an input file is checked
// against the file before it reaches them.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define ARRAY_LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define ARRAY_EACH(item, array, count) \
    for (__typeof__((array)[0]) *item = (array); item && item != (array) + (count); item++)

#undef MIN
#undef MAX
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#define SWAP(a, b)                    \
    do {                              \
        __typeof__(a) swapped_ = (a); \
        (a) = (b);                    \
        (b) = swapped_;               \
    } while (0)

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define MUST_CHECK __attribute__((warn_unused_result))

// AUTO(f) calls f on a pointer when it leaves scope; DEFINE_AUTO makes that possible for f.
#define AUTO(function) __attribute__((cleanup(function##_at_exit)))
#define DEFINE_AUTO(type, function)                    \
    static inline void function##_at_exit(type **slot) \
    {                                                  \
        if (*slot)                                     \
            function(*slot);                           \
    }

// SCOPED(f) calls f with the address of a value when it leaves scope.
#define SCOPED(function) __attribute__((cleanup(function)))

// Hands over an AUTO pointer, so that leaving the scope does not release it.
#define TAKE(pointer)                           \
    __extension__({                             \
        __typeof__(pointer) taken_ = (pointer); \
        (pointer) = NULL;                       \
        taken_;                                 \
    })

// For AUTO(free): frees the pointer stored at `slot`.
void free_at_exit(void *slot);

// `handler` is called in place of abort(), and must not return.
void memory_on_exhaustion(void (*handler)(void));

void *xmalloc(size_t size) __attribute__((returns_nonnull));
void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *xreallocarray(void *old, size_t count, size_t size) __attribute__((returns_nonnull));
char *xstrdup(const char *string) __attribute__((returns_nonnull));
char *xstrndup(const char *string, size_t length) __attribute__((returns_nonnull));

// For buffers of many megabytes, which fill faster on huge pages. NULL if there is no room.
void *large_buffer_new(size_t size);
void *xlarge_buffer(size_t size) __attribute__((returns_nonnull));

// Has the kernel supply these whole pages of a large buffer now. It changes none of their bytes.
void large_buffer_prepare(void *start, size_t size);

// Zeroed pages that cost nothing until they are touched; free them with munmap. NULL if refused.
void *sparse_buffer_new(size_t size);
void *xsparse_buffer(size_t size) __attribute__((returns_nonnull));

// For a hash table, whose size is a power of two. A large one gets huge pages, which are zeroed by
// whichever thread first touches them. Once it is forgotten it can still be read, but any part of
// it may have turned to zero.
void *xzeroed_table(size_t size) __attribute__((returns_nonnull));
void zeroed_table_forget(void *table, size_t size);
void zeroed_table_free(void *table, size_t size);

// qsort, but an empty array may be NULL.
void sort_array(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

static inline bool is_power_of_two(uint64_t value)
{
    return value != 0 && (value & (value - 1)) == 0;
}

// `align` is a power of two.
static inline uint64_t align_up(uint64_t value, uint64_t align)
{
    return (value + align - 1) & ~(align - 1);
}

static inline uint64_t lowest_bit(uint64_t value)
{
    return value & (~value + 1);
}

static inline uint64_t highest_bit(uint64_t value)
{
    return value ? UINT64_C(1) << (63 - __builtin_clzll(value)) : 0;
}

static inline uint64_t bits_to_bytes(uint64_t bits)
{
    return (bits + 7) / 8;
}

// A view of bytes that something else owns.
struct bytes {
    const uint8_t *data;
    uint64_t size;
};

static inline bool bytes_hold(struct bytes bytes, uint64_t offset, uint64_t size)
{
    return offset <= bytes.size && size <= bytes.size - offset;
}

// Empty, with NULL data, where the range does not lie inside `bytes`.
static inline struct bytes bytes_slice(struct bytes bytes, uint64_t offset, uint64_t size)
{
    if (!bytes.data || !bytes_hold(bytes, offset, size))
        return (struct bytes){0};
    return (struct bytes){bytes.data + offset, size};
}

bool bytes_start_with(struct bytes bytes, const char *magic, size_t length);
bool bytes_equal(struct bytes a, struct bytes b);

// The string at `offset`, or NULL if it does not end inside `bytes`.
const char *bytes_string(struct bytes bytes, uint64_t offset);
