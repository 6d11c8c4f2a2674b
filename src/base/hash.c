#include "base/hash.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_span(const void *data, size_t length)
{
    return XXH3_64bits(data, length);
}

uint64_t hash_string(const char *string)
{
    return string ? hash_span(string, strlen(string)) : 1;
}
