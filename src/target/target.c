#include "target/target.h"

#include "base/hash.h"

#include <stdio.h>

enum {
    ANY_SIZE = 1 << 28,
    MAX_SCALAR_ALIGN = 16,
};

struct machine_abi {
    const char *name;
    unsigned scalar_limit; // a scalar aligns to its size, up to this
    unsigned vector_limit;
    unsigned gcc_atomic_limit;
    unsigned clang_atomic_limit[2]; // the largest that it widens, with 32 and 64-bit pointers
    unsigned cache_line;
};

// A limit of 0 is not known.
static const struct machine_abi machines[] = {
    [MACHINE_UNKNOWN] = {"unknown", 0, 0, 0, {0, 0}, 64},
    [MACHINE_X86_64] = {"x86_64", 16, ANY_SIZE, 16, {16, 16}, 64},
    [MACHINE_I386] = {"i386", 16, ANY_SIZE, 16, {8, 8}, 64},
    [MACHINE_AARCH64] = {"aarch64", 16, 16, 16, {16, 16}, 64},
    [MACHINE_ARM] = {"arm", 8, 8, 8, {8, 8}, 64},
    [MACHINE_RISCV] = {"riscv", 16, ANY_SIZE, 16, {16, 16}, 64},
    [MACHINE_S390] = {"s390", 8, ANY_SIZE, 8, {16, 16}, 256},
    [MACHINE_POWERPC] = {"powerpc", 16, ANY_SIZE, 16, {4, 4}, 32},
    [MACHINE_POWERPC64] = {"powerpc64", 16, ANY_SIZE, 16, {16, 16}, 128},
    [MACHINE_MIPS] = {"mips", 16, ANY_SIZE, 0, {4, 8}, 64},
    [MACHINE_LOONGARCH] = {"loongarch", 16, ANY_SIZE, 16, {4, 8}, 64},
    [MACHINE_SPARC] = {"sparc", 16, ANY_SIZE, 0, {8, 8}, 64},
    [MACHINE_BPF] = {"bpf", 16, ANY_SIZE, 0, {8, 8}, 64},
    [MACHINE_AVR] = {"avr", 1, ANY_SIZE, 1, {1, 1}, 64},
    [MACHINE_MSP430] = {"msp430", 2, ANY_SIZE, 2, {1, 1}, 64},
    [MACHINE_XTENSA] = {"xtensa", 8, 0, 0, {4, 4}, 32},
    [MACHINE_WASM] = {"wasm", 16, ANY_SIZE, 0, {8, 8}, 64},
};

void target_name(const struct target *target, char name[TARGET_NAME_SIZE])
{
    static const char *const platforms[] = {
        [PLATFORM_ELF] = "elf",   [PLATFORM_DARWIN] = "darwin", [PLATFORM_MINGW] = "mingw",
        [PLATFORM_MSVC] = "msvc", [PLATFORM_WASM] = "wasm",
    };

    (void)snprintf(name, TARGET_NAME_SIZE, "%s-%u%s-%s", machines[target->machine].name,
                   8 * target->pointer_size, target->big_endian ? "be" : "le",
                   platforms[target->platform]);
}

uint64_t target_hash(const struct target *target)
{
    return hash_mix(hash_mix(target->machine, target->platform),
                    2 * target->pointer_size + target->big_endian);
}

static bool is_apple_silicon(const struct target *target)
{
    return target->machine == MACHINE_AARCH64 && target->platform == PLATFORM_DARWIN;
}

static bool is_windows(const struct target *target)
{
    return target->platform == PLATFORM_MINGW || target->platform == PLATFORM_MSVC;
}

unsigned target_cache_line(const struct target *target)
{
    return is_apple_silicon(target) ? 128 : machines[target->machine].cache_line;
}

static align_set size_up_to(uint64_t size, unsigned limit)
{
    uint64_t natural = MAX(lowest_bit(size), 1);

    return limit ? MIN(natural, limit) : align_range(1, natural);
}

// Size alone does not give alignment: `long long` lands on a multiple of 4 on i386 and of 8 on
// 32-bit Arm.
align_set target_scalar_align(const struct target *target, struct abi_options options,
                              uint64_t size, bool is_float)
{
    bool is_32_bit = target->pointer_size == 4;

    if (size == 8 && target->machine == MACHINE_I386)
        return is_windows(target) || options.aligns_double ? 8 : 4;
    if (size == 12 && target->machine == MACHINE_I386 && options.aligns_double && options.is_clang)
        return 4 | 8; // it takes the option to cover `long double` too
    if (size == 8 && target->machine == MACHINE_ARM && target->platform == PLATFORM_DARWIN)
        return 4 | 8; // iOS and watchOS differ
    if (size == 2 && target->machine == MACHINE_AVR && options.is_clang)
        return 1 | 2; // clang aligns `short`, but not `int`, to 2
    if (size == 16 && is_float &&
        (target->machine == MACHINE_WASM || (target->machine == MACHINE_SPARC && is_32_bit)))
        return 8 | 16; // Emscripten and WASI differ, as do SPARC's compilers
    return size_up_to(size, machines[target->machine].scalar_limit);
}

// x86 settled early on the alignment of `long long`, which clang then used everywhere. Other
// machines' ABIs have since chosen 16 for gcc, and clang has followed one by one.
align_set target_bit_int_align(const struct target *target, struct abi_options options,
                               uint64_t size)
{
    align_set of_long_long = target_scalar_align(target, options, 8, false);

    if (target->machine == MACHINE_I386 && !options.is_clang)
        return 4 | of_long_long; // gcc builds it of 32-bit words, even under -malign-double
    if (target->machine == MACHINE_X86_64 || target->machine == MACHINE_I386)
        return of_long_long;
    return of_long_long | size_up_to(size, machines[target->machine].scalar_limit);
}

align_set target_vector_align(const struct target *target, struct abi_options options,
                              uint64_t size)
{
    align_set align = size_up_to(size, machines[target->machine].vector_limit);

    // On Arm, clang keeps to the standard's limit except for Apple and Android, and nothing in an
    // object tells Android from Linux.
    if (target->machine == MACHINE_ARM && target->platform == PLATFORM_DARWIN)
        return size_up_to(size, ANY_SIZE);
    if (target->machine == MACHINE_ARM && target->platform == PLATFORM_ELF && options.is_clang)
        return align | size_up_to(size, ANY_SIZE);
    // Each of these hangs on the processor that the compiler was told to assume.
    if (target->machine == MACHINE_I386 && size == 8 && !options.is_clang && !is_windows(target))
        return 4 | 8;
    if (target->machine == MACHINE_S390)
        return align | align_capped(align, 8);
    if (target->platform == PLATFORM_DARWIN && target->machine != MACHINE_AARCH64 && size > 16)
        return align_range(16, MIN(align, 64));
    return align;
}

// On i386, gcc can take an 8-byte record for a `long long`, even one that holds an _Atomic.
align_set target_record_align(const struct target *target, struct abi_options options,
                              uint64_t size, align_set parts)
{
    bool may_be_scalar =
        target->machine == MACHINE_I386 && !options.is_clang && size == 8 && parts == 8;

    return may_be_scalar ? parts | target_scalar_align(target, options, size, false) : parts;
}

static unsigned clang_atomic_limit(const struct target *target)
{
    return machines[target->machine].clang_atomic_limit[target->pointer_size == 8];
}

// Cortex-M stops at 4 bytes where other Arm profiles go on to 8, and so does MIPS o32 beside n32.
static bool atomic_limit_varies(const struct target *target, uint64_t value_size)
{
    return (target->machine == MACHINE_ARM || target->machine == MACHINE_MIPS) &&
           target->pointer_size == 4 && value_size > 4 && value_size <= 8;
}

uint64_t target_atomic_size(const struct target *target, struct abi_options options,
                            uint64_t value_size)
{
    unsigned limit = clang_atomic_limit(target);

    if (!options.is_clang || is_power_of_two(value_size) || value_size > MAX_SCALAR_ALIGN)
        return value_size;
    if (limit == 0 || atomic_limit_varies(target, value_size))
        return 0;
    return value_size > limit ? value_size : MAX(2 * highest_bit(value_size), 1);
}

align_set target_atomic_align(const struct target *target, struct abi_options options,
                              uint64_t value_size, align_set value_align)
{
    uint64_t size = target_atomic_size(target, options, value_size);
    unsigned limit = clang_atomic_limit(target);

    if (!is_power_of_two(size) || size > MAX_SCALAR_ALIGN)
        return value_align;
    if (!options.is_clang)
        return align_larger(value_align,
                            size_up_to(size, machines[target->machine].gcc_atomic_limit));
    if (limit == 0 || atomic_limit_varies(target, size))
        return value_align | size;
    return size <= limit ? size : value_align;
}

bool target_unnamed_bit_fields_align(const struct target *target)
{
    bool is_arm = target->machine == MACHINE_ARM || target->machine == MACHINE_AARCH64;

    return (is_arm && target->platform != PLATFORM_DARWIN) || is_windows(target) ||
           target->machine == MACHINE_UNKNOWN;
}

bool target_may_pack_bit_fields(const struct target *target)
{
    bool is_arm = target->machine == MACHINE_ARM || target->machine == MACHINE_AARCH64;

    return (is_arm && target->platform == PLATFORM_DARWIN && target->pointer_size == 4) ||
           target->machine == MACHINE_UNKNOWN;
}

bool target_has_microsoft_bit_fields(const struct target *target)
{
    return is_windows(target);
}

bool target_has_cxx11_pod_rule(const struct target *target)
{
    return is_apple_silicon(target) || target->machine == MACHINE_WASM;
}
