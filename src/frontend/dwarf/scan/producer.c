#include "frontend/dwarf/scan/producer.h"

#include "base/text.h"

#include <stdlib.h>

enum {
    FIRST_GCC_TO_MARK_DEFAULTED = 7,
};

// gcc writes its options after its version: "GNU C17 12.2.0 -mtune=generic -g".
static const char *find_last_option(const char *producer, const char *option)
{
    size_t length = strlen(option);
    const char *last = NULL;

    for (const char *at = producer; (at = strstr(at, option)); at++)
        if (at > producer && at[-1] == ' ' && (at[length] == ' ' || at[length] == '\0'))
            last = at;
    return last;
}

static bool omits_types(const char *producer)
{
    static const char *const fuller[] = {"-g", "-g2", "-g3", "-ggdb", "-ggdb2", "-ggdb3"};
    const char *minimal = find_last_option(producer, "-g1");

    if (!minimal)
        minimal = find_last_option(producer, "-ggdb1");
    for (size_t i = 0; minimal && i < ARRAY_LENGTH(fuller); i++)
        if (find_last_option(minimal, fuller[i]))
            return false;
    return minimal != NULL;
}

struct toolchain toolchain_identify(const struct target *target, enum language language,
                                    const char *producer, unsigned dwarf_version)
{
    struct toolchain toolchain = {
        .target = *target,
        .language = language,
        .recorded = dwarf_version >= 5 || language == LANGUAGE_RUST
                        ? RECORDS_ALIGNMENT | RECORDS_ATOMICS
                        : 0,
    };

    if (!producer || language == LANGUAGE_RUST)
        return toolchain;
    toolchain.aligns_double = find_last_option(producer, "-malign-double") != NULL;
    if (starts_with(producer, "GNU ")) {
        const char *version = strchr(producer + strlen("GNU "), ' ');
        bool is_strict = dwarf_version < 5 && find_last_option(producer, "-gstrict-dwarf");

        toolchain.compiler = COMPILER_GCC;
        toolchain.omits_types = omits_types(producer);
        if (!is_strict && version && strtol(version, NULL, 10) >= FIRST_GCC_TO_MARK_DEFAULTED)
            toolchain.recorded |= RECORDS_DEFAULTED;
    } else if (strstr(producer, "clang")) {
        toolchain.compiler = COMPILER_CLANG;
    }
    return toolchain;
}
