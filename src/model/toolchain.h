// How a unit was compiled, as far as that changes what its debug info means or leaves out.
#pragma once

#include "target/target.h"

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
};

struct toolchain {
    struct target target;
    enum language language;
    enum compiler compiler;
    unsigned recorded;    // a set of enum recorded_fact
    bool aligns_double;   // -malign-double
    bool omits_types;     // -g1
    bool omits_alignment; // the format cannot state one at all, so any type may hide an attribute
};

static inline bool toolchain_records(const struct toolchain *toolchain, unsigned facts)
{
    return (toolchain->recorded & facts) == facts;
}

static inline struct abi_options toolchain_abi(const struct toolchain *toolchain)
{
    return (struct abi_options){toolchain->compiler == COMPILER_CLANG, toolchain->aligns_double};
}

static inline bool is_c_family(const struct toolchain *toolchain)
{
    return toolchain->language == LANGUAGE_C || toolchain->language == LANGUAGE_CXX;
}
