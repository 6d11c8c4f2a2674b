// Where the files of a Windows build are looked for, and in what order.
#pragma once

#include "binary/locate/search.h"

// For a search's `verify`: whether a PDB is the binary's own, and has types.
struct verdict verify_pdb(struct search *search, const struct image *binary,
                          struct image *candidate);

// For a PE file that names a PDB.
void locate_pdb(struct search *search, const struct image *binary);

// For the file at the search's embedded path, which holds types of an object's.
void locate_object_companion(struct search *search, const struct image *object);
