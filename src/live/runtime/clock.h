// The clock of a run, which the recorder and every traced process share.
#pragma once

#include "base/clock.h"
#include "live/runtime/format.h"

#if defined(__x86_64__)
#define HAS_TICKS 1
#define read_ticks() __builtin_ia32_rdtsc()
#else
#define HAS_TICKS 0
#define read_ticks() UINT64_C(0)
#endif

// Asking libc for the time would be half the cost of a record, so the processor is asked instead.
static inline uint64_t trace_time(const struct trace_header *header)
{
    if (!HAS_TICKS || !header->tick_length)
        return clock_now() - header->start;

    uint64_t ticks = read_ticks() - header->start_ticks;
    return (ticks >> 32) * header->tick_length + ((ticks & UINT32_MAX) * header->tick_length >> 32);
}
