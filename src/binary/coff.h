// What COFF files share with the PDB files that describe them.
#pragma once

#include "binary/image.h"

enum {
    GUID_SIZE = 16,
};

// Sets the machine and its pointer size, or returns false for a number that is not known.
bool coff_set_machine(struct target *target, uint16_t number);

// Microsoft prints a GUID's first three fields as numbers, so their bytes are turned round. The
// result is empty if `stored` is no GUID.
struct bytes guid_as_printed(struct bytes stored, struct arena *arena);

// Whether the image is an object with CodeView type records.
bool coff_has_codeview(const struct image *image);
