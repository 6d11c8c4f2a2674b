// How a unit was compiled, as far as that changes what its DWARF means or leaves out.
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
};

struct toolchain {
    struct target target;
    enum language language;
    enum compiler compiler;
    bool predates_dwarf_5; // so _Atomic, and perhaps alignas, is left out
    bool aligns_double;    // -malign-double
    bool omits_types;      // -g1
    bool marks_defaulted;  // `= default` can be told from a constructor with a body
};

// `producer` is the unit's DW_AT_producer, or NULL.
struct toolchain toolchain_identify(const struct target *target, enum language language,
                                    const char *producer, unsigned dwarf_version);
uint64_t toolchain_hash(const struct toolchain *toolchain);

static inline struct abi_options toolchain_abi(const struct toolchain *toolchain)
{
    return (struct abi_options){toolchain->compiler == COMPILER_CLANG, toolchain->aligns_double};
}

static inline bool is_c_family(const struct toolchain *toolchain)
{
    return toolchain->language == LANGUAGE_C || toolchain->language == LANGUAGE_CXX;
}
