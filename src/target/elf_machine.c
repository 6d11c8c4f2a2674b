#include "target/elf_machine.h"

#include <elf.h>

// Older C libraries lack these names.
enum {
    ELF_MACHINE_LOONGARCH = 258,
    RELOCATIONS_PER_MACHINE = 9,
};

enum machine machine_from_elf(unsigned elf_machine)
{
    static const struct {
        unsigned number;
        enum machine machine;
    } known[] = {
        {EM_X86_64, MACHINE_X86_64},   {EM_386, MACHINE_I386},
        {EM_AARCH64, MACHINE_AARCH64}, {EM_ARM, MACHINE_ARM},
        {EM_RISCV, MACHINE_RISCV},     {EM_S390, MACHINE_S390},
        {EM_PPC, MACHINE_POWERPC},     {EM_PPC64, MACHINE_POWERPC64},
        {EM_MIPS, MACHINE_MIPS},       {ELF_MACHINE_LOONGARCH, MACHINE_LOONGARCH},
        {EM_SPARC, MACHINE_SPARC},     {EM_SPARC32PLUS, MACHINE_SPARC},
        {EM_SPARCV9, MACHINE_SPARC},   {EM_BPF, MACHINE_BPF},
        {EM_AVR, MACHINE_AVR},         {EM_MSP430, MACHINE_MSP430},
        {EM_XTENSA, MACHINE_XTENSA},
    };

    for (size_t i = 0; i < ARRAY_LENGTH(known); i++)
        if (known[i].number == elf_machine)
            return known[i].machine;
    return MACHINE_UNKNOWN;
}

struct numbered_type {
    unsigned number;
    struct relocation_type type;
};

// clang-format off
#define ABSOLUTE(number, size) {number, {RELOCATION_ABSOLUTE, size}}
#define DYNAMIC(relative, copy) {relative, {RELOCATION_RELATIVE, 0}}, {copy, {RELOCATION_COPY, 0}}
#define DIFFERENCE(add, subtract, size) \
    {add, {RELOCATION_ADD, size}}, {subtract, {RELOCATION_SUBTRACT, size}}

// Bare numbers are from the processor supplements, for machines that <elf.h> may not cover.
static const struct numbered_type relocations[][RELOCATIONS_PER_MACHINE] = {
    [MACHINE_X86_64] = {ABSOLUTE(R_X86_64_32, 4), ABSOLUTE(R_X86_64_64, 8),
                        DYNAMIC(R_X86_64_RELATIVE, R_X86_64_COPY)},
    [MACHINE_I386] = {ABSOLUTE(R_386_32, 4), DYNAMIC(R_386_RELATIVE, R_386_COPY)},
    [MACHINE_AARCH64] = {ABSOLUTE(R_AARCH64_ABS32, 4), ABSOLUTE(R_AARCH64_ABS64, 8),
                         ABSOLUTE(1, 4), // R_AARCH64_P32_ABS32, of ILP32
                         DYNAMIC(R_AARCH64_RELATIVE, R_AARCH64_COPY)},
    [MACHINE_ARM] = {ABSOLUTE(R_ARM_ABS32, 4), ABSOLUTE(R_ARM_TARGET1, 4),
                     DYNAMIC(R_ARM_RELATIVE, R_ARM_COPY)},
    [MACHINE_RISCV] = {ABSOLUTE(R_RISCV_32, 4), ABSOLUTE(R_RISCV_64, 8),
                       DYNAMIC(R_RISCV_RELATIVE, R_RISCV_COPY),
                       DIFFERENCE(R_RISCV_ADD32, R_RISCV_SUB32, 4),
                       DIFFERENCE(R_RISCV_ADD64, R_RISCV_SUB64, 8)},
    [MACHINE_S390] = {ABSOLUTE(R_390_32, 4), ABSOLUTE(R_390_64, 8),
                      DYNAMIC(R_390_RELATIVE, R_390_COPY)},
    [MACHINE_POWERPC] = {ABSOLUTE(R_PPC_ADDR32, 4), ABSOLUTE(R_PPC_UADDR32, 4),
                         DYNAMIC(R_PPC_RELATIVE, R_PPC_COPY)},
    [MACHINE_POWERPC64] = {ABSOLUTE(R_PPC64_ADDR32, 4), ABSOLUTE(R_PPC64_ADDR64, 8),
                           ABSOLUTE(R_PPC64_UADDR32, 4), ABSOLUTE(R_PPC64_UADDR64, 8),
                           DYNAMIC(R_PPC64_RELATIVE, R_PPC64_COPY)},
    [MACHINE_MIPS] = {ABSOLUTE(R_MIPS_32, 4), ABSOLUTE(R_MIPS_64, 8), ABSOLUTE(R_MIPS_REL32, 0),
                      {R_MIPS_COPY, {RELOCATION_COPY, 0}}},
    [MACHINE_LOONGARCH] = {ABSOLUTE(1, 4), ABSOLUTE(2, 8), DYNAMIC(3, 4),
                           DIFFERENCE(50, 55, 4), DIFFERENCE(51, 56, 8)},
    [MACHINE_SPARC] = {ABSOLUTE(R_SPARC_32, 4), ABSOLUTE(R_SPARC_UA32, 4), ABSOLUTE(R_SPARC_64, 8),
                       ABSOLUTE(R_SPARC_UA64, 8), DYNAMIC(R_SPARC_RELATIVE, R_SPARC_COPY)},
    [MACHINE_BPF] = {ABSOLUTE(2, 8), ABSOLUTE(3, 4), ABSOLUTE(4, 4), ABSOLUTE(10, 4)},
    [MACHINE_AVR] = {ABSOLUTE(1, 4), ABSOLUTE(4, 2), {32, {RELOCATION_NONE, 0}}},
    [MACHINE_MSP430] = {ABSOLUTE(1, 4)},
    [MACHINE_XTENSA] = {ABSOLUTE(1, 4), {19, {RELOCATION_NONE, 0}}, {59, {RELOCATION_NONE, 0}}},
};
// clang-format on

struct relocation_type elf_relocation_type(enum machine machine, unsigned number)
{
    if (number == 0)
        return (struct relocation_type){RELOCATION_NONE, 0};
    if (machine < ARRAY_LENGTH(relocations))
        for (size_t i = 0; i < RELOCATIONS_PER_MACHINE; i++)
            if (relocations[machine][i].number == number)
                return relocations[machine][i].type;
    return (struct relocation_type){RELOCATION_OTHER, 0};
}
