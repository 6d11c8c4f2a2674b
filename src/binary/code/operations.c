#include "binary/code/translate.h"

#if WITH_CAPSTONE

#include "base/shared_library.h"

#include <pthread.h>

enum {
    MAX_INSTRUCTIONS = 4000, // which also ends a path that loops
};

static struct {
    __typeof__(cs_open) *open;
    __typeof__(cs_option) *option;
    __typeof__(cs_malloc) *malloc;
    __typeof__(cs_disasm_iter) *disasm_iter;
    __typeof__(cs_free) *free;
    __typeof__(cs_close) *close;
} library;

#define FUNCTION(name)             \
    {                              \
        "cs_" #name, &library.name \
    }

static struct shared_library capstone = SHARED_LIBRARY(
    CS_API_MAJOR == 4 ? "libcapstone.so.4" : "libcapstone.so.5", FUNCTION(open), FUNCTION(option),
    FUNCTION(malloc), FUNCTION(disasm_iter), FUNCTION(free), FUNCTION(close));

static bool open_decoder(const struct target *target, csh *decoder)
{
    switch (target->machine) {
    case MACHINE_I386:
        return library.open(CS_ARCH_X86, CS_MODE_32, decoder) == CS_ERR_OK;
    case MACHINE_X86_64:
        return library.open(CS_ARCH_X86, CS_MODE_64, decoder) == CS_ERR_OK;
    case MACHINE_AARCH64:
        return library.open(CS_ARCH_ARM64, CS_MODE_ARM, decoder) == CS_ERR_OK;
    default:
        return false;
    }
}

// Addresses count from the function's start.
static bool follow_path(const struct target *target, csh decoder, struct bytes code,
                        operation_list *operations)
{
    cs_insn *instruction = library.malloc(decoder);
    uint64_t at = 0;

    for (unsigned count = 0; instruction && at < code.size && count < MAX_INSTRUCTIONS; count++) {
        const uint8_t *next = code.data + at;
        size_t left = code.size - at;

        if (!library.disasm_iter(decoder, &next, &left, &at, instruction))
            break;
        at = target->machine == MACHINE_AARCH64
                 ? translate_arm64(instruction, operations)
                 : translate_x86(instruction, target->pointer_size, operations);
    }
    library.free(instruction, instruction != NULL);
    return at == PATH_RETURNS;
}

bool list_operations(const struct target *target, struct bytes code, operation_list *operations)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; // Capstone sorts tables on first use
    csh decoder;
    bool returns = false;

    pthread_mutex_lock(&lock);
    if (shared_library_load(&capstone) && open_decoder(target, &decoder)) {
        library.option(decoder, CS_OPT_DETAIL, CS_OPT_ON);
        returns = follow_path(target, decoder, code, operations);
        library.close(&decoder);
    }
    pthread_mutex_unlock(&lock);
    return returns;
}

#else

bool list_operations(const struct target *target, struct bytes code, operation_list *operations)
{
    (void)target, (void)code, (void)operations;
    return false;
}

#endif
