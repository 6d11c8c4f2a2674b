#include "advice/packing.h"

#include "layout/extent.h"

struct packing packing_copy(const struct packing *packing)
{
    struct packing copy = *packing;

    copy.items = (__typeof__(copy.items)){0};
    copy.virtual_bases = (__typeof__(copy.virtual_bases)){0};
    VECTOR_EACH (item, &packing->items)
        VECTOR_PUSH(&copy.items, *item);
    VECTOR_EACH (base, &packing->virtual_bases)
        VECTOR_PUSH(&copy.virtual_bases, *base);
    return copy;
}

void packing_free(struct packing *packing)
{
    VECTOR_FREE(&packing->items);
    VECTOR_FREE(&packing->virtual_bases);
}

static uint64_t place_in_whole_unit(const struct item *item, struct frontier *frontier)
{
    if (frontier->open_unit != item->unit || frontier->spare_bits < item->bits)
        *frontier = (struct frontier){
            .bit = align_up(frontier->bit, 8 * item->align) + 8 * item->unit,
            .open_unit = (uint16_t)item->unit,
            .spare_bits = (uint16_t)(8 * item->unit),
        };

    uint64_t start = frontier->bit - frontier->spare_bits;
    frontier->spare_bits -= (uint16_t)item->bits;
    return start;
}

uint64_t packing_place(const struct packing *packing, const struct item *item,
                       struct frontier *frontier)
{
    uint64_t start = frontier->bit;

    if (item->unit && packing->bit_field_rule == BIT_FIELDS_MICROSOFT)
        return place_in_whole_unit(item, frontier);
    if (!item->unit || (packing->bit_field_rule == BIT_FIELDS_SYSTEM_V &&
                        bit_field_straddles(start, item->bits, item->unit, item->align)))
        start = align_up(MAX(start, item->avoids_start), 8 * item->align);
    *frontier = (struct frontier){
        .bit = start + item->bits,
        .needs_byte = packing->pads_empty_end && item->bits == 0 && start > 0,
    };
    return start;
}

uint64_t packing_size(const struct packing *packing, struct frontier end)
{
    uint64_t size = bits_to_bytes(end.bit) + end.needs_byte;

    VECTOR_EACH (base, &packing->virtual_bases)
        size = align_up(size, base->align) + base->size;
    return align_up(MAX(size, packing->min_size), packing->align);
}

uint64_t packing_size_of_order(const struct packing *packing, const uint32_t *order)
{
    struct frontier frontier = packing_start(packing);

    for (size_t i = 0; i < packing->items.count; i++)
        packing_place(packing, &packing->items.items[order[i]], &frontier);
    return packing_size(packing, frontier);
}

uint32_t packing_section_end(const struct packing *packing, uint32_t first)
{
    const struct item *items = packing->items.items;
    uint32_t end = first + 1;

    while (end < packing->items.count && items[end].section == items[first].section)
        end++;
    return end;
}

// Items leave no gaps, except before one that is alone in its section and so has no choice.
uint64_t packing_lower_bound(const struct packing *packing)
{
    struct frontier frontier = packing_start(packing);

    for (uint32_t first = 0, end; first < packing->items.count; first = end) {
        end = packing_section_end(packing, first);
        if (end == first + 1 && !packing->items.items[first].unit)
            packing_place(packing, &packing->items.items[first], &frontier);
        else
            for (uint32_t i = first; i < end; i++)
                frontier = (struct frontier){.bit = frontier.bit + packing->items.items[i].bits};
    }
    return packing_size(packing, frontier);
}

// Something that holds hot spots, with where it starts now and where it would.
struct holder {
    struct hot_spots spots;
    uint64_t present_offset, offset, end;
};

static uint64_t distance(uint64_t a, uint64_t b)
{
    return a > b ? a - b : b - a;
}

static bool share_line(struct hot_spot a, struct hot_spot b, uint64_t line)
{
    return a.offset / line <= (b.offset + b.size - 1) / line &&
           b.offset / line <= (a.offset + a.size - 1) / line;
}

static struct hot_spot shifted(struct hot_spot spot, uint64_t by)
{
    return (struct hot_spot){spot.offset + by, spot.size};
}

// A large lock can start a whole line before another and still reach into its line, so the lines
// that they touch count as well as the distance.
static bool stay_apart(const struct holder *first, const struct holder *second, uint64_t line)
{
    ARRAY_EACH (a, first->spots.items, first->spots.count)
        ARRAY_EACH (b, second->spots.items, second->spots.count) {
            struct hot_spot old_a = shifted(*a, first->present_offset);
            struct hot_spot old_b = shifted(*b, second->present_offset);
            struct hot_spot new_a = shifted(*a, first->offset);
            struct hot_spot new_b = shifted(*b, second->offset);

            if (distance(old_a.offset, old_b.offset) >= line &&
                (distance(new_a.offset, new_b.offset) < line ||
                 (share_line(new_a, new_b, line) && !share_line(old_a, old_b, line))))
                return false;
        }
    return true;
}

bool packing_keeps_distances(const struct packing *packing, const uint32_t *order, size_t count)
{
    uint64_t line = packing->cache_line;
    struct frontier frontier = packing_start(packing);
    SCOPED_VECTOR(struct holder) placed = {0};

    if (!line)
        return true;
    VECTOR_PUSH(&placed, (struct holder){packing->base_hot_spots, 0, 0, packing->start / 8});
    for (size_t i = 0; i < count; i++) {
        const struct item *item = &packing->items.items[order[i]];
        uint64_t offset = packing_place(packing, item, &frontier) / 8;
        struct holder next = {item->hot_spots, item->present_offset, offset, frontier.bit / 8};

        if (!next.spots.count)
            continue;
        for (size_t k = placed.count; k-- > 0 && placed.items[k].end + line > offset;)
            if (!stay_apart(&placed.items[k], &next, line))
                return false;
        VECTOR_PUSH(&placed, next);
    }
    return true;
}

bool packing_allows(const struct packing *packing, const uint32_t *order)
{
    uint32_t section = 0;
    uint32_t last_sequenced = 0;

    for (size_t i = 0; i < packing->items.count; i++) {
        const struct item *item = &packing->items.items[order[i]];

        if (item->section < section || (item->is_sequenced && order[i] < last_sequenced))
            return false;
        section = item->section;
        last_sequenced = item->is_sequenced ? order[i] : last_sequenced;
    }
    return packing_keeps_distances(packing, order, packing->items.count);
}

uint32_t *packing_present_order(const struct packing *packing)
{
    uint32_t *order = xcalloc(packing->items.count, sizeof *order);

    for (uint32_t i = 0; i < packing->items.count; i++)
        order[i] = i;
    return order;
}
