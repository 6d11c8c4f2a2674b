// Split DWARF: the binary keeps a skeleton of each unit, and the types are in a .dwo file for each
// object, or in one .dwp for them all. A dwo id ties each skeleton to its unit.
#pragma once

#include "frontend/dwarf/sources.h"

// Adds the units behind the skeletons of `source` to the build.
void open_split_files(struct build *build, struct source *source, problem_list *problems);
