#include "binary/unsupported.h"

#include "base/text.h"

// -frecord-gcc-switches leaves the options in a section that `strip` keeps. The last -g wins.
static bool was_built_with_debug_info(const struct image *image)
{
    const struct section *section = image_find_section(image, ".GCC.command.line");
    struct bytes options = section ? section->bytes : (struct bytes){0};
    bool has_debug_info = false;

    for (uint64_t at = 0; at + strlen(" -g") < options.size; at++) {
        const uint8_t *word = options.data + at;

        if ((word[0] == ' ' || word[0] == '\0') && word[1] == '-' && word[2] == 'g' &&
            (word[3] == '\0' || strchr(" 023", word[3])))
            has_debug_info = word[3] != '0';
    }
    return has_debug_info;
}

struct error *explain_unsupported_debug_info(const struct image *image)
{
    static const struct {
        const char *section, *format;
    } formats[] = {
        {".stab", "STABS"},   {".ctf", "CTF"},       {".SUNW_ctf", "CTF"},
        {".mdebug", "ECOFF"}, {".debug", "DWARF 1"},
    };

    for (size_t i = 0; i < ARRAY_LENGTH(formats); i++) {
        const struct section *section = image_find_section(image, formats[i].section);

        if (section && section->bytes.size)
            return error_with_cure(error_new(ERROR_NOTHING,
                                             "%s: its debug info is %s, which is unsupported",
                                             image->name, formats[i].format),
                                   "build it with -gdwarf");
    }
    if (image_find_section(image, ".gnu_debuglink"))
        return NULL;
    if (image_find_section(image, ".go.buildinfo") || image_find_section(image, "__go_buildinfo"))
        return error_with_cure(error_new(ERROR_NOTHING, "%s: no debug info", image->name),
                               "Go writes it unless told not to; build without -s and -w in "
                               "-ldflags, and do not strip the program");
    if (!was_built_with_debug_info(image))
        return NULL;
    return error_with_cure(
        error_new(ERROR_NOTHING, "%s: no debug info; it was stripped after it was compiled",
                  image->name),
        "pass the file as it was before `strip` or the linker's -s, or pass --debug-file");
}
