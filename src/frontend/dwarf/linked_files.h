// DWARF that stays in the files that a program was built from.
//
// A Mach-O program names its objects (see binary/debug_map.h). With clang's -gmodules, a unit only
// declares the types of a precompiled header or module, and a tiny unit beside it names the .pch or
// .pcm that defines them; that is an object too, and may name further modules. Each such file
// becomes a source of the build, once it is shown not to have been built again since.
#pragma once

#include "frontend/dwarf/sources.h"

// Whether a skeleton's file is a module, rather than split DWARF.
bool names_module(const char *path);

// Both add a search to the build for each file, and a problem for each that is missing.
void open_mapped_objects(struct build *build, problem_list *problems);
void open_modules(struct build *build, const struct source *source, problem_list *problems);
