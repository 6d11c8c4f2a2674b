// The differences in how a name is written that mean no difference in the type.
#pragma once

#include "base/arena.h"

// The name as it compares with one that has been through a snapshot, which may be an early one, or
// is from another compiler. It is most often `text` itself, which may be NULL.
const char *comparable_text(const char *text, struct arena *arena);
uint64_t hash_comparable(const char *text);

// Equal for spellings that differ only in int, long and long long. Each target picks its own of
// those for uint64_t, so only a member's size says whether it has changed.
uint64_t hash_portable(const char *text);
