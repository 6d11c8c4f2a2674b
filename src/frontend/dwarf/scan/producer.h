// What a unit's DW_AT_producer and DWARF version say about how it was compiled.
//
//   GNU C17 12.2.0 -mtune=generic -malign-double -g     gcc lists its options unless told not to
//   Debian clang version 19.1.7                         clang only with -grecord-command-line
#pragma once

#include "frontend/dwarf/scan/language.h"

// `producer` may be NULL.
struct toolchain toolchain_identify(const struct target *target,
                                    const struct source_language *language, const char *producer,
                                    unsigned dwarf_version);
