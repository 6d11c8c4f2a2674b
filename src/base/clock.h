// Time that only moves forward.
#pragma once

#include <stdint.h>
#include <time.h>

#define NANOSECONDS_PER_SECOND UINT64_C(1000000000)

static inline uint64_t clock_now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * NANOSECONDS_PER_SECOND + (uint64_t)time.tv_nsec;
}

// How long it is until a moment; nothing if that has passed.
static inline struct timespec clock_until(uint64_t moment)
{
    uint64_t now = clock_now();
    uint64_t left = moment > now ? moment - now : 0;

    return (struct timespec){(time_t)(left / NANOSECONDS_PER_SECOND),
                             (long)(left % NANOSECONDS_PER_SECOND)};
}
