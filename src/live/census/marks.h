// Marks: one bit for each word of a process's memory. They hold what a census knows about each
// address, at 1/64 of the memory's size, and are never allocated for each object.
#pragma once

#include "live/process/memory.h"

struct marks {
    uint64_t *bits;
    uint64_t count; // of `bits`
};

struct marks marks_new(const struct memory *memory);
void marks_free(struct marks *marks);

static inline uint64_t word_number(const struct area *area, uint64_t address)
{
    return area->first_word + (address - area->start) / WORD;
}

static inline uint64_t word_address(const struct area *area, uint64_t word)
{
    return area->start + (word - area->first_word) * WORD;
}

static inline bool is_marked(struct marks marks, uint64_t word)
{
    return marks.bits[word / 64] >> word % 64 & 1;
}

static inline void mark(struct marks marks, uint64_t word)
{
    marks.bits[word / 64] |= UINT64_C(1) << word % 64;
}

static inline void unmark(struct marks marks, uint64_t word)
{
    marks.bits[word / 64] &= ~(UINT64_C(1) << word % 64);
}

// The bits of `bits[index]` that lie in the words from `first` to `last`.
static inline uint64_t span_mask(uint64_t index, uint64_t first, uint64_t last)
{
    return (index == first / 64 ? UINT64_MAX << first % 64 : UINT64_MAX) &
           (index == last / 64 ? UINT64_MAX >> (63 - last % 64) : UINT64_MAX);
}

// These two take every word that the bytes touch. The area holds them, and `size` is not 0.
static inline void mark_bytes(struct marks marks, const struct area *area, uint64_t address,
                              uint64_t size)
{
    uint64_t first = word_number(area, address);
    uint64_t last = word_number(area, address + size - 1);

    // Most objects are small, and whether one reaches into a second word of marks cannot be
    // predicted.
    if (last - first < 64) {
        uint64_t ones = UINT64_MAX >> (63 - (last - first));

        marks.bits[first / 64] |= ones << first % 64;
        marks.bits[last / 64] |= ones >> 1 >> (63 - first % 64);
        return;
    }
    for (uint64_t index = first / 64; index <= last / 64; index++)
        marks.bits[index] |= span_mask(index, first, last);
}

static inline bool any_is_marked(struct marks marks, const struct area *area, uint64_t address,
                                 uint64_t size)
{
    uint64_t first = word_number(area, address);
    uint64_t last = word_number(area, address + size - 1);

    for (uint64_t index = first / 64; index <= last / 64; index++)
        if (marks.bits[index] & span_mask(index, first, last))
            return true;
    return false;
}
