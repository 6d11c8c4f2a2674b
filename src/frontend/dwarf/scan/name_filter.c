#include "frontend/dwarf/scan/name_filter.h"

#include "base/hash.h"

enum {
    // A type takes some hundreds of bytes in a unit, so about one bit in thirty is set.
    UNIT_BYTES_PER_BIT = 8,
    MIN_BITS = 64,
    MAX_BITS = 1 << 20,
};

struct name_filter name_filter_new(uint64_t unit_size)
{
    uint64_t count = highest_bit(MIN(MAX(unit_size / UNIT_BYTES_PER_BIT, MIN_BITS), MAX_BITS));

    return (struct name_filter){xcalloc(count / 8, 1), (uint32_t)count - 1};
}

void name_filter_free(struct name_filter *filter)
{
    free(TAKE(filter->bits));
}

static uint32_t bit_of(const struct name_filter *filter, struct span keyword)
{
    return (uint32_t)hash_span(keyword.start, keyword.length) & filter->mask;
}

void name_filter_add(struct name_filter *filter, const char *name)
{
    if (!name)
        return;

    uint32_t bit = bit_of(filter, name_keyword(name));
    filter->bits[bit / 8] |= (uint8_t)(1U << bit % 8);
}

bool name_filter_may_have(const struct name_filter *filter, const struct keywords *wanted)
{
    if (!filter->bits)
        return true;
    VECTOR_EACH (keyword, &wanted->list) {
        uint32_t bit = bit_of(filter, *keyword);

        if (filter->bits[bit / 8] >> bit % 8 & 1)
            return true;
    }
    return false;
}
