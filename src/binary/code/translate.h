// What the translations from Capstone's instructions to operations share.
#pragma once

#include "binary/code/operations.h"

// Capstone is optional, and its version 6 describes Arm64's instructions in another way.
#if __has_include(<capstone/capstone.h>)
#include <capstone/capstone.h>
#define WITH_CAPSTONE (CS_API_MAJOR == 4 || CS_API_MAJOR == 5)
#else
#define WITH_CAPSTONE 0
#endif

#if WITH_CAPSTONE

// A translation gives the address of the next instruction on the path, or one of these.
#define PATH_RETURNS UINT64_MAX
#define PATH_IS_LOST (UINT64_MAX - 1)

uint64_t translate_x86(const cs_insn *instruction, unsigned pointer_size, operation_list *out);
uint64_t translate_arm64(const cs_insn *instruction, operation_list *out);

static inline void add_set(operation_list *out, uint8_t target, struct sum value)
{
    VECTOR_PUSH(out, (struct operation){OPERATION_SET, target, .value = value});
}

static inline void add_unknown_result(operation_list *out, uint8_t target)
{
    add_set(out, target, (struct sum){.base = UNKNOWN_REGISTER});
}

static inline void add_step(operation_list *out, uint8_t target, int64_t distance)
{
    add_set(out, target, (struct sum){.base = target, .constant = (uint64_t)distance});
}

static inline void add_load(operation_list *out, uint8_t target, unsigned size, struct sum address)
{
    VECTOR_PUSH(out, (struct operation){OPERATION_LOAD, target, (uint8_t)size, .address = address});
}

static inline void add_store(operation_list *out, struct sum address, unsigned size,
                             struct sum value)
{
    VECTOR_PUSH(out, (struct operation){OPERATION_STORE, .size = (uint8_t)size, .address = address,
                                        .value = value});
}

// A callee may change the first `volatile_count` registers from THIS_REGISTER on.
static inline void add_call(operation_list *out, unsigned volatile_count)
{
    for (unsigned i = 0; i < volatile_count; i++)
        add_unknown_result(out, (uint8_t)(THIS_REGISTER + i));
}

#endif
