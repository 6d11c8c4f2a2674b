#include "live/process/registers.h"

#include "base/cursor.h"

#include <elf.h>

enum {
    LOONGARCH = 258,
};

// rbx, rbp and r12 to r15; and x19 to x30, the last of which holds the return address.
static const struct calling_convention x86_64 = {7, 0xf048, UINT64_MAX};
static const struct calling_convention aarch64 = {31, 0x7ff80000, (UINT64_C(1) << 48) - 1};

// Where struct user_regs_struct has rax, rdx, rcx, rbx, rsi, rdi, rbp, rsp and r8 to r15.
static const uint8_t x86_64_slots[] = {10, 12, 11, 5, 13, 14, 4, 19, 9, 8, 7, 6, 3, 2, 1, 0};

// Slots count words of the saved registers.
static const struct saved_layout {
    unsigned machine, stack_slot, counter_slot, register_count;
    const struct calling_convention *convention;
    const uint8_t *slots; // by register; NULL where the two are numbered alike
} layouts[] = {
    {EM_X86_64, 19, 16, sizeof x86_64_slots, &x86_64, x86_64_slots},
    {EM_AARCH64, 31, 32, 32, &aarch64, NULL},
    {.machine = EM_RISCV, .stack_slot = 2},
    {.machine = EM_PPC64, .stack_slot = 1},
    {.machine = LOONGARCH, .stack_slot = 3},
};

static uint64_t read_slot(struct bytes saved, unsigned slot)
{
    struct cursor cursor = cursor_at(saved, slot * sizeof(uint64_t), false);

    return cursor_u64(&cursor);
}

bool thread_state_read(struct thread_state *thread, unsigned machine, struct bytes saved)
{
    ARRAY_EACH (layout, layouts, ARRAY_LENGTH(layouts)) {
        if (layout->machine != machine)
            continue;
        thread->stack_pointer = read_slot(saved, layout->stack_slot);
        thread->program_counter = read_slot(saved, layout->counter_slot);
        thread->convention = layout->convention;
        for (unsigned i = 0; i < layout->register_count; i++) {
            thread->registers.values[i] = read_slot(saved, layout->slots ? layout->slots[i] : i);
            thread->registers.known |= UINT32_C(1) << i;
        }
        return true;
    }
    return false;
}
