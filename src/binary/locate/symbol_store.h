// Looks a PDB up in symbol stores, on disk and on servers. A store files it under its identity:
//
//   app.pdb/<GUID><age>/app.pdb      the file itself
//   app.pdb/<GUID><age>/app.pd_      or a cabinet that holds it
//   app.pdb/<GUID><age>/file.ptr     or a text with its path
//
// A store with an index2.txt has a further folder on top, of the name's first two letters.
#pragma once

#include "binary/locate/search.h"

// `name` is a file's name without any folder, and `key` is its GUID and age.
void search_symbol_path(struct search *search, const char *name, const char *key);

// Windows ignores the case of names, so what a file calls another need not be how it is spelt.
void search_try_any_case(struct search *search, const char *directory, const char *relative);
