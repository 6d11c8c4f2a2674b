// Looks at 16 characters of a name at once. Template libraries make names of many kilobytes, in
// which each argument is spelled out in full, and a large C++ program has tens of megabytes of
// them.
#pragma once

#include "model/name.h"

typedef uint8_t name_block __attribute__((vector_size(16)));

// What comparing blocks gives: all bits are set where the comparison holds.
typedef int8_t block_marks __attribute__((vector_size(16)));

static inline name_block block_at(const char *at)
{
    name_block block;

    memcpy(&block, at, sizeof block);
    return block;
}

static inline unsigned count_marks(block_marks marks)
{
    const uint64_t ones = UINT64_C(0x0101010101010101);
    uint64_t halves[2];

    memcpy(halves, &marks, sizeof halves);
    return (unsigned)(((halves[0] & ones) + (halves[1] & ones)) * ones >> 56);
}

// The size of the block if there is none.
static inline size_t first_mark(block_marks marks)
{
    uint64_t halves[2];

    memcpy(halves, &marks, sizeof halves);
    if (!(halves[0] | halves[1]))
        return sizeof marks;

    uint64_t half = halves[0] ? halves[0] : halves[1];
    int bits =
        __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? __builtin_ctzll(half) : __builtin_clzll(half);
    return (halves[0] ? 0 : sizeof half) + (size_t)bits / 8;
}

// The first character from `at` on that is no part of a word, or `end`.
static inline const char *name_word_end(const char *at, const char *end)
{
    while (end - at >= (ptrdiff_t)sizeof(name_block)) {
        name_block block = block_at(at);
        size_t length = first_mark(~((block >= 0x80) | ((block | 0x20) - 'a' < 26) |
                                     (block - '0' < 10) | (block == '_') | (block == '$')));

        at += length;
        if (length < sizeof block)
            return at;
    }
    while (at < end && is_name_character(*at))
        at++;
    return at;
}
