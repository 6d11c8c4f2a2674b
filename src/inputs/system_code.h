// Tells the types of the compiler, the standard library and the system from a project's own.
#pragma once

#include "base/map.h"
#include "model/type.h"

// `path` may be NULL.
bool is_system_type(const char *name, const char *path, enum language language);

// The same for a record, by the name that it is shown under. Most files declare many records, so
// the answer for each path is kept in `known_paths`.
bool is_system_record(const char *name, const struct record *record, struct map *known_paths);
