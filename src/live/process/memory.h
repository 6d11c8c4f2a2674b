// A process's memory at one moment, from the running process or from a core file.
//
// Only 64-bit little-endian processes are read. What a process has not written to, such as its
// code and constants, is not stored, and is taken from the files that it has mapped.
#pragma once

#include "base/arena.h"
#include "base/cursor.h"
#include "base/vector.h"
#include "binary/file.h"
#include "live/process/registers.h"

enum {
    WORD = 8,
    MIN_PAGE_SIZE = 4096,
};

// No process has data at these, so they are free for what has no address of its own.
#define KERNEL_ADDRESSES (UINT64_C(1) << 63)

struct range {
    uint64_t start, end;
};

typedef VECTOR(struct range) range_list;

// Addresses without a gap whose bytes are stored.
struct area {
    uint64_t start, end;
    const uint8_t *bytes;
    uint64_t first_word; // the words of all areas are numbered in a row
};

// Part of a file at an address.
struct mapping {
    uint64_t start, end;
    uint64_t offset;
    const char *path;
    struct bytes file_bytes; // the whole file, once it is known to be the right one
    bool is_deleted;
};

struct memory {
    VECTOR(struct area) areas;       // by address
    VECTOR(struct mapping) mappings; // by address
    range_list regions;              // the areas as they were mapped, before any were joined
    range_list constants;            // those of the regions that cannot be written
    range_list in_use;               // the parts of the areas that can be other than zero
    VECTOR(struct thread_state) threads;
    uint64_t vdso;    // where the kernel's own code for clock_gettime and its like lies; or 0
    uint64_t entry;   // where the program starts, which tells its mappings from the libraries'
    uint64_t omitted; // bytes of reservations that are too large to look through

    struct file *core;
    struct bytes copy;
    struct arena arena;
};

void memory_free(struct memory *memory);

// They are added in order of address.
void memory_add_area(struct memory *memory, struct range range, const uint8_t *bytes,
                     bool is_writable);
void memory_add_mapping(struct memory *memory, struct range range, uint64_t offset,
                        const char *path);

// Notes the program's entry point and the vDSO from the auxiliary vector.
void memory_read_auxv(struct memory *memory, struct bytes vector);

// From the general registers, as ptrace and core files lay them out. `machine` is ELF's number.
void memory_add_thread(struct memory *memory, uint32_t id, unsigned machine,
                       struct bytes registers);

// The element that holds `address`, in a sorted array of structs that each start with a range.
const void *range_array_find(const void *items, size_t count, size_t size, uint64_t address);

static inline const struct range *ranges_find(const range_list *ranges, uint64_t address)
{
    return range_array_find(ranges->items, ranges->count, sizeof(struct range), address);
}

static inline bool ranges_hold(const range_list *ranges, uint64_t address)
{
    return ranges_find(ranges, address) != NULL;
}

void ranges_sort(range_list *ranges);

uint64_t memory_word_count(const struct memory *memory);
const struct area *memory_area_at(const struct memory *memory, uint64_t address);
const struct mapping *memory_mapping_at(const struct memory *memory, uint64_t address);

// From `address` to the end of its area or mapping; empty if nothing is there.
struct bytes memory_from(const struct memory *memory, uint64_t address);

// `size` is at most 8. Fails where nothing is mapped.
bool memory_read(const struct memory *memory, uint64_t address, unsigned size, uint64_t *value);

// 0 where nothing is mapped, which ends any walk along pointers.
uint64_t memory_word(const struct memory *memory, uint64_t address);

static inline bool range_holds(struct range range, uint64_t address)
{
    return address - range.start < range.end - range.start;
}

static inline bool area_holds(const struct area *area, uint64_t address, uint64_t size)
{
    return address >= area->start && address <= area->end && size <= area->end - address;
}

// The area holds the word.
static inline uint64_t area_word(const struct area *area, uint64_t address)
{
    return load_unsigned(area->bytes + (address - area->start), WORD, false);
}
