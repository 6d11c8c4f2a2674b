// The smallest order, without trying all n! of them.
//
// Placing an item later never makes it end earlier. So of all the ways to place one set of items,
// only the one that ends first matters. Items of one size and alignment are interchangeable, so a
// set is just a count for each class of item. For { char a; int b; char c; int d; char e; }:
//
//                  chars placed
//                  0    1    2    3        Each cell is the earliest end, in bytes: the better of
//   ints     0     0    1    2    3        adding a char to the cell on its left, and an int to
//   placed   1     4    5    6    7        the cell above. The last cell is the answer, and the
//            2     8    9   10   11        way there is the order.
//
// That is 12 cells for 120 orders. Sections are solved one after another, for the same reason. A
// sequence is one more class, whose items differ but can only be taken in turn. Most types need no
// table at all, since a greedy order already leaves no gap that matters.
//
// Two things break the first sentence: hot spots, which may need an item to lie later, and
// Microsoft's bit-fields, where a later end may leave a more useful unit open. With those, the
// table's order is only a first try, and the slower searches go on from there.
#include "advice/search.h"

enum {
    MAX_CELLS = 1 << 18,
};

struct item_class {
    struct item sample;
    VECTOR(uint32_t) indices;
    size_t placed;
    size_t stride; // between cells that differ by one item of this class
};

typedef VECTOR(struct item_class) class_list;

static void classes_free(class_list *classes)
{
    VECTOR_EACH (class, classes)
        VECTOR_FREE(&class->indices);
    VECTOR_FREE(classes);
}

static bool are_of_one_class(const struct item *a, const struct item *b)
{
    if (a->is_sequenced || b->is_sequenced)
        return a->is_sequenced == b->is_sequenced;
    return a->bits == b->bits && a->align == b->align && a->unit == b->unit &&
           a->avoids_start == b->avoids_start;
}

// Whole multiples of the largest alignment shift what follows without changing any gap, so where
// that is 8, char[3] and char[19] are of one class.
static void sort_into_classes(const struct packing *packing, uint32_t first, uint32_t end,
                              class_list *classes)
{
    uint64_t period = 8;

    for (uint32_t i = first; i < end; i++)
        period = MAX(period, 8 * packing->items.items[i].align);
    for (uint32_t i = first; i < end; i++) {
        struct item item = packing->items.items[i];
        size_t found = 0;

        if (!item.unit && item.bits > period)
            item.bits = (item.bits - 1) % period + 1;
        while (found < classes->count && !are_of_one_class(&classes->items[found].sample, &item))
            found++;
        if (found == classes->count)
            VECTOR_PUSH(classes, (struct item_class){.sample = item});
        VECTOR_PUSH(&classes->items[found].indices, i);
    }
}

static const struct item *nth_of_class(const struct packing *packing,
                                       const struct item_class *class, size_t number)
{
    return &packing->items.items[class->indices.items[number]];
}

static uint64_t start_if_next(const struct packing *packing, const struct item *item,
                              struct frontier frontier)
{
    return packing_place(packing, item, &frontier);
}

// Least gap first; then what takes no room, whole members before bit-fields, larger alignment, and
// larger size.
static bool fits_better(const struct packing *packing, const struct item *a, const struct item *b,
                        struct frontier frontier)
{
    uint64_t start_of_a = start_if_next(packing, a, frontier);
    uint64_t start_of_b = start_if_next(packing, b, frontier);

    if (start_of_a != start_of_b)
        return start_of_a < start_of_b;
    if (!a->bits != !b->bits)
        return !a->bits;
    if (!a->unit != !b->unit)
        return !a->unit;
    return a->align != b->align ? a->align > b->align : a->bits > b->bits;
}

static void place_greedily(const struct packing *packing, class_list *classes,
                           struct frontier frontier, uint32_t *order)
{
    for (;;) {
        struct item_class *best = NULL;

        VECTOR_EACH (class, classes)
            if (class->placed < class->indices.count &&
                (!best || fits_better(packing, nth_of_class(packing, class, class->placed),
                                      nth_of_class(packing, best, best->placed), frontier)))
                best = class;
        if (!best)
            return;
        packing_place(packing, nth_of_class(packing, best, best->placed), &frontier);
        *order++ = best->indices.items[best->placed++];
    }
}

// Steps the counts on to those of the next cell, as an odometer does.
static void count_next_cell(class_list *classes)
{
    VECTOR_EACH (class, classes) {
        if (class->placed++ < class->indices.count)
            return;
        class->placed = 0;
    }
}

// Returns false, with `order` as it was, if the table would be too large.
static bool place_by_table(const struct packing *packing, class_list *classes,
                           struct frontier start, uint32_t *order, size_t count)
{
    size_t cells = 1;

    VECTOR_EACH (class, classes) {
        class->placed = 0;
        class->stride = cells;
        cells *= class->indices.count + 1;
        if (cells > MAX_CELLS)
            return false;
    }

    AUTO(free) struct frontier *ends = xcalloc(cells, sizeof *ends);
    AUTO(free) uint8_t *last_classes = xcalloc(cells, 1);
    ends[0] = start;
    for (size_t cell = 1; cell < cells; cell++) {
        count_next_cell(classes);
        ends[cell].bit = UINT64_MAX;
        VECTOR_EACH (class, classes) {
            if (class->placed == 0)
                continue;

            struct frontier end = ends[cell - class->stride];
            packing_place(packing, nth_of_class(packing, class, class->placed - 1), &end);
            if (frontier_is_earlier(end, ends[cell])) {
                ends[cell] = end;
                last_classes[cell] = (uint8_t)(class - classes->items);
            }
        }
    }
    for (size_t cell = cells - 1; cell > 0;) {
        struct item_class *class = &classes->items[last_classes[cell]];

        order[--count] = class->indices.items[--class->placed];
        cell -= class->stride;
    }
    return true;
}

// Whether what comes from item `next` on would gain nothing if the items before it ended at
// `ideal` rather than at `actual`.
static bool is_as_good(const struct packing *packing, uint32_t next, struct frontier actual,
                       struct frontier ideal)
{
    if (next == packing->items.count)
        return packing_size(packing, actual) == packing_size(packing, ideal);
    if (packing_section_end(packing, next) == next + 1) {
        packing_place(packing, &packing->items.items[next], &actual);
        packing_place(packing, &packing->items.items[next], &ideal);
    }
    return actual.bit == ideal.bit;
}

// Orders the items from `first` to `end`, and returns whether no order of them is better.
static bool order_section(const struct packing *packing, uint32_t first, uint32_t end,
                          struct frontier start, uint32_t *order)
{
    SCOPED(classes_free) class_list classes = {0};
    struct frontier actual = start;
    struct frontier ideal = {.bit = start.bit};

    sort_into_classes(packing, first, end, &classes);
    place_greedily(packing, &classes, start, order + first);
    for (uint32_t i = first; i < end; i++) {
        packing_place(packing, &packing->items.items[order[i]], &actual);
        ideal.bit += packing->items.items[i].bits;
    }
    return is_as_good(packing, end, actual, ideal) ||
           place_by_table(packing, &classes, start, order + first, end - first);
}

static bool order_sections(const struct packing *packing, uint32_t *order)
{
    struct frontier frontier = packing_start(packing);
    bool is_proven = true;

    for (uint32_t first = 0, end; first < packing->items.count; first = end) {
        end = packing_section_end(packing, first);
        order[first] = first;
        if (end > first + 1)
            is_proven &= order_section(packing, first, end, frontier, order);
        for (uint32_t i = first; i < end; i++)
            packing_place(packing, &packing->items.items[order[i]], &frontier);
    }
    return is_proven && packing->bit_field_rule != BIT_FIELDS_MICROSOFT;
}

bool find_smallest_order(const struct packing *packing, uint32_t *order)
{
    bool is_proven = order_sections(packing, order);
    uint64_t size = packing_size_of_order(packing, order);
    uint64_t lower_bound = is_proven ? size : packing_lower_bound(packing);
    bool is_allowed = packing_allows(packing, order);

    if (is_allowed && size == lower_bound)
        return true;

    AUTO(free) uint32_t *climbed = packing_present_order(packing);
    climb_towards(packing, lower_bound, climbed);
    if (!is_allowed || packing_size_of_order(packing, climbed) <= size)
        packing_copy_order(packing, order, climbed);
    return try_every_order(packing, lower_bound, order);
}
