// The library that `layoutdump trace` preloads. It runs inside someone else's program, at any
// moment, so it uses libc alone, allocates nothing from the heap, and keeps no descriptor open.
#pragma once

#include "live/runtime/clock.h"

#include <stdbool.h>
#include <stddef.h>

#define EXPORTED __attribute__((visibility("default")))

struct runtime {
    struct trace_header *header; // NULL outside a trace
    uint32_t process;
    bool is_forked, is_filtered;
    void *(*exception_state)(void); // __cxa_get_globals, or NULL
};

extern struct runtime runtime;

// blocks.c
bool runtime_open(void);

// Claims and maps a block of at least `size` bytes; NULL if there is no room, and the header
// then says why.
struct block_header *block_new(enum block_kind kind, uint64_t size, uint64_t *offset);
const struct block_header *block_map(uint64_t offset);
void block_unmap(const struct block_header *block);

// Naps, and returns whether the recorder is still there to answer.
bool await_recorder(void);

// Counts a record that was lost at this time.
void note_loss(uint64_t time);

// modules.c
struct loaded_module {
    uintptr_t start, end, bias;
    uint64_t offset; // of its block
    const struct frames_block *frames, *selection;
    atomic_bool is_loaded, has_asked;
    uint32_t seen_in; // the latest listing that had it
};

// Changes whenever a module that was known may have gone.
extern _Atomic uint32_t module_generation;

// Writes the module down if it is new. With `is_instrumented`, also fetches its frames. NULL for
// code that belongs to none.
const struct loaded_module *module_at(uintptr_t address, bool is_instrumented);
void modules_forget(void);

// The program may lose sight of /proc, as by chroot.
void modules_remember_program(void);
