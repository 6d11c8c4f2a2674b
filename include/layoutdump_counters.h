/* Counters of your own, which `layoutdump trace` samples. It needs gcc or clang, and no library.
 *
 *   LAYOUTDUMP_COUNTER(frames, "frames drawn");     at file scope
 *   layoutdump_counter_add(&frames, 1);             from any thread, or a signal handler
 *
 * An update is one atomic operation. Counters of one name are one counter, in whichever file or
 * process they are. Outside a trace they count into a word of their own, which nothing reads.
 */
#ifndef LAYOUTDUMP_COUNTERS_H
#define LAYOUTDUMP_COUNTERS_H

#include <dlfcn.h>
#include <stdint.h>

/* So that nothing more need be linked. Where it is missing, so is the tracing runtime. */
#pragma weak dlsym

typedef struct layoutdump_counter {
    int64_t *value; /* in the trace, if there is one */
    int64_t own;
} layoutdump_counter;

#define LAYOUTDUMP_UNTRACED_ static __inline__ __attribute__((no_instrument_function, unused))

LAYOUTDUMP_UNTRACED_ void layoutdump_counter_add(layoutdump_counter *counter, int64_t amount)
{
    __atomic_fetch_add(counter->value, amount, __ATOMIC_RELAXED);
}

LAYOUTDUMP_UNTRACED_ void layoutdump_counter_set(layoutdump_counter *counter, int64_t value)
{
    __atomic_store_n(counter->value, value, __ATOMIC_RELAXED);
}

LAYOUTDUMP_UNTRACED_ void layoutdump_counter_connect_(layoutdump_counter *counter, const char *name)
{
    void *(*volatile look_up)(void *, const char *) = dlsym;
    void *symbol = look_up ? look_up(0, "layoutdump_runtime_counter") : 0;
    int64_t *(*find)(const char *) = 0;
    int64_t *shared;

    __builtin_memcpy(&find, &symbol, sizeof find);
    shared = find ? find(name) : 0;
    if (shared) {
        __atomic_fetch_add(shared, counter->own, __ATOMIC_RELAXED);
        counter->value = shared;
    }
}

#define LAYOUTDUMP_COUNTER(variable, name)                                                     \
    static layoutdump_counter variable = {&variable.own, 0};                                   \
    __attribute__((constructor(101), no_instrument_function)) static void variable##_connect_( \
        void)                                                                                  \
    {                                                                                          \
        layoutdump_counter_connect_(&variable, name);                                          \
    }                                                                                          \
    struct layoutdump_counter

#endif
