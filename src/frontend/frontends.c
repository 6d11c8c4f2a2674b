// The debug formats that can be read.
#include "base/text.h"
#include "frontend/btf/frontend.h"
#include "frontend/codeview/frontend.h"
#include "frontend/dwarf/frontend.h"

const struct frontend *const frontends[] = {&dwarf_frontend, &codeview_frontend, &btf_frontend,
                                            NULL};

const char *const debug_format_names[] = {"auto", "dwarf", "btf", "pdb", NULL};

const struct frontend *frontend_for(const struct image *image, enum debug_format wanted)
{
    for (const struct frontend *const *each = frontends; *each; each++)
        if ((wanted == DEBUG_FORMAT_ANY ||
             strings_equal((*each)->name, debug_format_names[wanted])) &&
            (*each)->probe(image))
            return *each;
    return NULL;
}

// A file with no symbols, such as raw BTF, has nothing to find a debug file by.
const struct frontend *frontend_for_binary(const struct build *build)
{
    const struct frontend *frontend = frontend_for(build->binary, build->from);
    bool may_have_better = build->from == DEBUG_FORMAT_ANY && build->binary->format->read_symbols;

    return frontend && frontend->is_last_resort && may_have_better ? NULL : frontend;
}
