// The machine that a file was built for, and the parts of its ABI that DWARF leaves out.
#pragma once

#include "base/memory.h"

enum machine {
    MACHINE_UNKNOWN,
    MACHINE_X86_64,
    MACHINE_I386,
    MACHINE_AARCH64,
    MACHINE_ARM,
    MACHINE_RISCV,
    MACHINE_S390,
    MACHINE_POWERPC,
    MACHINE_POWERPC64,
    MACHINE_MIPS,
    MACHINE_LOONGARCH,
    MACHINE_SPARC,
    MACHINE_BPF,
    MACHINE_AVR,
    MACHINE_MSP430,
    MACHINE_XTENSA,
    MACHINE_WASM,
};

enum platform {
    PLATFORM_ELF,
    PLATFORM_DARWIN,
    PLATFORM_MINGW,
    PLATFORM_MSVC, // Microsoft's C++ ABI, which DWARF cannot describe in full
    PLATFORM_WASM,
};

struct target {
    enum machine machine;
    enum platform platform;
    unsigned pointer_size;
    bool big_endian;
};

enum {
    TARGET_NAME_SIZE = 48,
};

// A stable name, such as "x86_64-64le-elf". Targets with equal names lay types out alike.
void target_name(const struct target *target, char name[TARGET_NAME_SIZE]);
uint64_t target_hash(const struct target *target);
unsigned target_cache_line(const struct target *target);

// Alignments are powers of two, so one word holds a set of them: 4|8 means "4 or 8". A set with
// more than one bit stands for an alignment that hangs on something the file does not record.
typedef uint64_t align_set;

// Every alignment from `low` to `high`.
static inline align_set align_range(uint64_t low, uint64_t high)
{
    return low > high ? 0 : (high | (high - 1)) & ~(low - 1);
}

// What the larger of a choice from `a` and a choice from `b` can be.
static inline align_set align_larger(align_set a, align_set b)
{
    return (a | b) & ~(MAX(lowest_bit(a), lowest_bit(b)) - 1);
}

// What a choice from `set` can be once it is lowered to at most `limit`.
static inline align_set align_capped(align_set set, uint64_t limit)
{
    return (set & (limit - 1)) | (set >= limit ? limit : 0);
}

// What compiler choices change about alignment on one target.
struct abi_options {
    bool is_clang;
    bool aligns_double; // -malign-double
};

// Alignments as members of a record, which is not always what __alignof__ says.
align_set target_scalar_align(const struct target *target, struct abi_options options,
                              uint64_t size, bool is_float);
align_set target_bit_int_align(const struct target *target, struct abi_options options,
                               uint64_t size); // of a _BitInt that is wider than 64 bits
align_set target_vector_align(const struct target *target, struct abi_options options,
                              uint64_t size);
align_set target_atomic_align(const struct target *target, struct abi_options options,
                              uint64_t value_size, align_set value_align);

// `parts` is the largest alignment among a record's members.
align_set target_record_align(const struct target *target, struct abi_options options,
                              uint64_t size, align_set parts);

// clang rounds a small _Atomic up to a power of two. Returns 0 where the limit is not known.
uint64_t target_atomic_size(const struct target *target, struct abi_options options,
                            uint64_t value_size);

// Whether a bit-field without a name, which DWARF omits, raises its record's alignment.
bool target_unnamed_bit_fields_align(const struct target *target);

// Whether a bit-field may ignore the alignment of its type, as under Apple's 32-bit ABIs for Arm.
bool target_may_pack_bit_fields(const struct target *target);

// Whether bit-fields of different sizes never share a unit, as on Windows.
bool target_has_microsoft_bit_fields(const struct target *target);

// Apple's arm64 ABI takes C++11's meaning of POD when it reuses a base's tail padding.
bool target_has_cxx11_pod_rule(const struct target *target);
