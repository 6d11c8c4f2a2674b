// The debug formats that can be read.
#include "frontend/dwarf/frontend.h"

const struct frontend *const frontends[] = {&dwarf_frontend, NULL};

const struct frontend *frontend_for(const struct image *image)
{
    const struct frontend *const *each = frontends;

    while (*each && !(*each)->probe(image))
        each++;
    return *each;
}
