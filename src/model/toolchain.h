// How a unit was compiled, as far as that changes what its debug info means or leaves out.
#pragma once

#include "target/target.h"

// The languages whose layout rules are modelled. Of any other, only what is stated is shown.
enum language {
    LANGUAGE_OTHER,
    LANGUAGE_C,
    LANGUAGE_CXX,
    LANGUAGE_RUST,
    LANGUAGE_GO,
};

enum compiler {
    COMPILER_OTHER,
    COMPILER_GCC,
    COMPILER_CLANG,
    COMPILER_MSVC,
};

// What debug info can be relied on to record. The front end works this out from its format, so
// that no other code has to know formats or their versions.
enum recorded_fact {
    RECORDS_ALIGNMENT = 1 << 0, // alignas, and the attributes that do the same
    RECORDS_ATOMICS = 1 << 1,   // _Atomic, which can raise an alignment
    RECORDS_DEFAULTED = 1 << 2, // `= default` can be told from a constructor with a body
    // Members of an anonymous union lie inside it, so those of a struct never overlap.
    RECORDS_ANONYMOUS_UNIONS = 1 << 3,
};

// Options that the unit is known to have been built with. No cure proposes one of them again.
enum compiler_option {
    OPTION_ALL_CLASSES = 1 << 0,   // -femit-class-debug-always, -fstandalone-debug
    OPTION_UNUSED_TYPES = 1 << 1,  // -fno-eliminate-unused-debug-types
    OPTION_FEWER_STRUCTS = 1 << 2, // -femit-struct-debug-baseonly and its like
    OPTION_UNOPTIMIZED = 1 << 3,   // -O0, or no -O at all
    OPTION_UNMODELLED = 1 << 4,    // one that changes alignments by rules that are not modelled
};

struct toolchain {
    struct target target;
    enum language language;
    enum compiler compiler;
    unsigned recorded;          // a set of enum recorded_fact
    unsigned options;           // a set of enum compiler_option
    const char *other_language; // the name of a LANGUAGE_OTHER, for messages; or NULL
    bool lists_all_fields;      // a LANGUAGE_OTHER that is known to hide nothing in its gaps
    bool aligns_double;         // -malign-double
    bool omits_types;           // -g1
    bool omits_alignment;       // the format cannot state one, so any type may hide an attribute
    bool swaps_bit_field_rules; // -mms-bitfields, or -mno-ms-bitfields on Windows
    uint8_t max_field_align;    // N of -fpack-struct=N, 1 for -fpack-struct, else 0
};

static inline bool toolchain_records(const struct toolchain *toolchain, unsigned facts)
{
    return (toolchain->recorded & facts) == facts;
}

static inline struct abi_options toolchain_abi(const struct toolchain *toolchain)
{
    return (struct abi_options){toolchain->compiler == COMPILER_CLANG, toolchain->aligns_double};
}

static inline bool toolchain_has_microsoft_bit_fields(const struct toolchain *toolchain)
{
    return target_has_microsoft_bit_fields(&toolchain->target) != toolchain->swaps_bit_field_rules;
}

// Whether bytes that no member covers may hold something, such as a pointer to a dispatch table.
static inline bool toolchain_may_hide_fields(const struct toolchain *toolchain)
{
    return toolchain->language == LANGUAGE_OTHER && !toolchain->lists_all_fields;
}

static inline bool is_c_family(const struct toolchain *toolchain)
{
    return toolchain->language == LANGUAGE_C || toolchain->language == LANGUAGE_CXX;
}
