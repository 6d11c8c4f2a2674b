#include "frontend/dwarf/scan/language.h"

#include "base/text.h"

#include <dwarf.h>

// From the list at dwarfstd.org/languages.html; older copies of dwarf.h lack them.
enum {
    LANG_CXX_03 = 0x19,
    LANG_ZIG = 0x27,
    LANG_CRYSTAL = 0x28,
    LANG_CXX_17 = 0x2a,
    LANG_CXX_20 = 0x2b,
    LANG_C_17 = 0x2c,
    LANG_FORTRAN_18 = 0x2d,
    LANG_ADA_2005 = 0x2e,
    LANG_ADA_2012 = 0x2f,
    LANG_HIP = 0x30,
    LANG_ASSEMBLY = 0x31,
    LANG_CXX_23 = 0x3a,
    LANG_ODIN = 0x3b,
    LANG_C_23 = 0x3e,
    LANG_FORTRAN_23 = 0x3f,
    MAX_CODES = 10,
};

struct known_language {
    struct source_language is;
    const char *producer; // how that of a compiler that may claim another language starts; or NULL
    uint16_t codes[MAX_CODES];
};

// The structs of an Objective-C unit are C's. Its classes are told apart in decode_record.c.
// Fortran keeps the tables of a polymorphic object outside it, and lists the fields that it adds.
// clang-format off
static const struct known_language languages[] = {
    {{LANGUAGE_C, NULL, 0, false}, NULL,
     {DW_LANG_C89, DW_LANG_C, DW_LANG_C99, DW_LANG_C11, LANG_C_17, LANG_C_23, DW_LANG_ObjC}},
    {{LANGUAGE_CXX, NULL, 0, false}, NULL,
     {DW_LANG_C_plus_plus, LANG_CXX_03, DW_LANG_C_plus_plus_11, DW_LANG_C_plus_plus_14,
      LANG_CXX_17, LANG_CXX_20, LANG_CXX_23, LANG_HIP, DW_LANG_ObjC_plus_plus}},
    {{LANGUAGE_RUST, NULL, 0, false}, NULL, {DW_LANG_Rust}},
    {{LANGUAGE_GO, NULL, 0, false}, NULL, {DW_LANG_Go}},
    {{LANGUAGE_OTHER, "Fortran", 1, true}, NULL,
     {DW_LANG_Fortran77, DW_LANG_Fortran90, DW_LANG_Fortran95, DW_LANG_Fortran03,
      DW_LANG_Fortran08, LANG_FORTRAN_18, LANG_FORTRAN_23}},
    {{LANGUAGE_OTHER, "Ada", 1, false}, NULL,
     {DW_LANG_Ada83, DW_LANG_Ada95, LANG_ADA_2005, LANG_ADA_2012}},
    {{LANGUAGE_OTHER, "Pascal", 1, false}, "Free Pascal", {DW_LANG_Pascal83}},
    {{LANGUAGE_OTHER, "Modula", 1, false}, NULL, {DW_LANG_Modula2, DW_LANG_Modula3}},
    {{LANGUAGE_OTHER, "COBOL", 1, false}, NULL, {DW_LANG_Cobol74, DW_LANG_Cobol85}},
    {{LANGUAGE_OTHER, "Julia", 1, false}, NULL, {DW_LANG_Julia}},
    {{LANGUAGE_OTHER, "D", 0, false}, "LDC ", {DW_LANG_D}},
    {{LANGUAGE_OTHER, "OpenCL", 0, false}, NULL, {DW_LANG_OpenCL}},
    {{LANGUAGE_OTHER, "Swift", 0, false}, NULL, {DW_LANG_Swift}},
    {{LANGUAGE_OTHER, "Zig", 0, false}, "zig ", {LANG_ZIG}},
    {{LANGUAGE_OTHER, "Crystal", 0, false}, "Crystal", {LANG_CRYSTAL}},
    {{LANGUAGE_OTHER, "Odin", 0, false}, "odin", {LANG_ODIN}},
    {{LANGUAGE_OTHER, "TinyGo", 0, false}, "TinyGo", {0}},
};
// clang-format on

const struct source_language *language_identify(uint64_t code, const char *producer)
{
    static const struct source_language unknown = {LANGUAGE_OTHER, NULL, NO_LOWER_BOUND, false};

    ARRAY_EACH (known, languages, ARRAY_LENGTH(languages))
        if (producer && known->producer && starts_with(producer, known->producer))
            return &known->is;
    ARRAY_EACH (known, languages, ARRAY_LENGTH(languages))
        for (size_t i = 0; i < MAX_CODES && known->codes[i]; i++)
            if (known->codes[i] == code)
                return &known->is;
    return &unknown;
}

bool language_is_assembly(uint64_t code)
{
    return code == DW_LANG_Mips_Assembler || code == LANG_ASSEMBLY;
}
