// Compares 16 bytes at once (SIMD), through the vector types that gcc and clang offer on any
// machine.
//
// A loop over single bytes takes a branch for each, and the processor guesses wrong wherever the
// loop ends. A comparison of a whole block has no branch. It marks the bytes for which it holds:
//
//   block          m a p < i n t ,   v e c < i n t
//   block == '<'   . . . x . . . . . . . . x . . .     first_mark is 3, and count_marks is 2
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef uint8_t byte_block __attribute__((vector_size(16)));

// What comparing blocks gives: all bits are set where the comparison holds.
typedef int8_t block_marks __attribute__((vector_size(16)));

// All 16 bytes must be there.
static inline byte_block block_at(const void *at)
{
    byte_block block;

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
