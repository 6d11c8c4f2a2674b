#include "advice/packing.h"

#include "layout/extent.h"

void puzzle_free(struct puzzle *puzzle)
{
    VECTOR_FREE(&puzzle->items);
    VECTOR_FREE(&puzzle->trailers);
}

uint64_t item_place(const struct item *item, uint64_t position)
{
    if (item->unit && !bit_field_straddles(position, item->bits, item->unit, item->align))
        return position;
    return align_up(MAX(position, item->avoids_start), 8 * item->align);
}

uint64_t puzzle_size(const struct puzzle *puzzle, uint64_t end)
{
    uint64_t size = bits_to_bytes(end);

    VECTOR_EACH (trailer, &puzzle->trailers)
        size = align_up(size, trailer->align) + trailer->size;
    return align_up(MAX(size, puzzle->least_size), puzzle->align);
}

uint64_t puzzle_size_of_order(const struct puzzle *puzzle, const uint32_t *order)
{
    uint64_t end = puzzle->start;

    for (size_t i = 0; i < puzzle->items.count; i++)
        end = item_end(&puzzle->items.items[order[i]], end);
    return puzzle_size(puzzle, end);
}

uint64_t puzzle_bound(const struct puzzle *puzzle)
{
    uint64_t end = puzzle->start;

    VECTOR_EACH (item, &puzzle->items)
        end += item->bits;
    return puzzle_size(puzzle, end);
}
