// ELF's numbers for machines and for the few relocations that matter here: those that point
// into debug sections, and those that fill the slots of a vtable.
#pragma once

#include "target/target.h"

enum relocation_kind {
    RELOCATION_OTHER,
    RELOCATION_NONE,
    RELOCATION_ABSOLUTE, // symbol + addend
    RELOCATION_RELATIVE, // load address + addend
    RELOCATION_COPY,     // the loader copies the symbol's bytes from a library
    RELOCATION_ADD,      // an ADD and a SUB at one place give a difference of labels
    RELOCATION_SUBTRACT,
};

struct relocation_type {
    enum relocation_kind kind;
    unsigned size; // in bytes; 0 means that of a pointer
};

enum machine machine_from_elf(unsigned elf_machine);
struct relocation_type elf_relocation_type(enum machine machine, unsigned number);

// Xtensa's tables have addends, and yet its assembler leaves part of each in the word to be
// patched.
static inline bool elf_adds_word_in_place(enum machine machine)
{
    return machine == MACHINE_XTENSA;
}
