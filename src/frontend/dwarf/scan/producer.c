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

// Whether the last of an option and its opposite is the option; `otherwise` with neither.
static bool is_switched_on(const char *producer, const char *on, const char *off, bool otherwise)
{
    const char *last_on = find_last_option(producer, on);

    return find_last_option(last_on ? last_on : producer, off) ? false : last_on || otherwise;
}

static uint8_t find_max_field_align(const char *producer)
{
    static const char with_limit[] = " -fpack-struct=";
    long limit = 0;

    for (const char *at = producer; (at = strstr(at, with_limit)); at++)
        limit = strtol(at + strlen(with_limit), NULL, 10);
    // Given both, clang takes the limit and gcc packs fully.
    if (is_switched_on(producer, "-fpack-struct", "-fno-pack-struct", false) &&
        (!limit || starts_with(producer, "GNU ")))
        return 1;
    return limit <= UINT8_MAX && is_power_of_two((uint64_t)limit) ? (uint8_t)limit : 0;
}

static bool is_unoptimized(const char *producer)
{
    const char *last = NULL;

    for (const char *at = producer; (at = strstr(at, " -O")); at++)
        last = at;
    return !last || starts_with(last, " -O0");
}

static bool has_unmodelled_option(const char *producer, const struct toolchain *toolchain)
{
    static const char *const options[] = {
        " -mabi=apcs-gnu",
        " -mabi=atpcs",
        " -mstructure-size-boundary=32",
        " -malign-power",
        " -mstructure-size-boundary=64",
        " -mno-bit-align",
        " -malign-int",
        " -fno-bitfield-type-align",
    };

    ARRAY_EACH (option, options, ARRAY_LENGTH(options))
        if (strstr(producer, *option))
            return true;
    // On i386 this also moves some members of 8 bytes, and the compilers disagree on which.
    return toolchain->swaps_bit_field_rules && toolchain->target.machine == MACHINE_I386;
}

static void read_options(const char *producer, struct toolchain *toolchain)
{
    bool usually_microsoft = target_has_microsoft_bit_fields(&toolchain->target);

    toolchain->aligns_double =
        is_switched_on(producer, "-malign-double", "-mno-align-double", false);
    toolchain->max_field_align = find_max_field_align(producer);
    toolchain->swaps_bit_field_rules =
        toolchain->target.platform != PLATFORM_MSVC &&
        is_switched_on(producer, "-mms-bitfields", "-mno-ms-bitfields", usually_microsoft) !=
            usually_microsoft;
    if (is_switched_on(producer, "-femit-class-debug-always", "-fno-emit-class-debug-always",
                       false) ||
        is_switched_on(producer, "-fstandalone-debug", "-fno-standalone-debug", false) ||
        is_switched_on(producer, "-fno-limit-debug-info", "-flimit-debug-info", false))
        toolchain->options |= OPTION_ALL_CLASSES;
    if (is_switched_on(producer, "-fno-eliminate-unused-debug-types",
                       "-feliminate-unused-debug-types", false))
        toolchain->options |= OPTION_UNUSED_TYPES;
    if (strstr(producer, " -femit-struct-debug-"))
        toolchain->options |= OPTION_FEWER_STRUCTS;
    if (has_unmodelled_option(producer, toolchain))
        toolchain->options |= OPTION_UNMODELLED;
    if (is_unoptimized(producer))
        toolchain->options |= OPTION_UNOPTIMIZED;
}

struct toolchain toolchain_identify(const struct target *target,
                                    const struct source_language *language, const char *producer,
                                    unsigned dwarf_version)
{
    struct toolchain toolchain = {
        .target = *target,
        .language = language->language,
        .other_language = language->name,
        .lists_all_fields = language->lists_all_fields,
        .recorded = RECORDS_ANONYMOUS_UNIONS,
    };

    if (dwarf_version >= 5 || toolchain.language == LANGUAGE_RUST)
        toolchain.recorded |= RECORDS_ALIGNMENT | RECORDS_ATOMICS;
    if (!producer || toolchain.language == LANGUAGE_RUST)
        return toolchain;
    if (is_c_family(&toolchain) && strstr(producer, " -"))
        read_options(producer, &toolchain);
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
