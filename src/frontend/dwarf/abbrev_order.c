#include "frontend/dwarf/abbrev_order.h"

#include "frontend/dwarf/scan/deferred.h"
#include "frontend/dwarf/scan/plain_abbrevs.h"

enum {
    MAX_NESTING = 4, // of nameless records
    // With more new types than this, the order saves nothing that could be measured.
    MAX_CANDIDATES = 256,
};

struct order {
    struct outline *outline;
    bool *is_listed; // by code
};

static void list_code(struct order *order, uint64_t code)
{
    struct bytes spelling = order->outline->abbrevs->by_code.items[code]->spelling;

    if (order->is_listed[code] || !spelling.size)
        return;
    order->is_listed[code] = true;
    text_add_uleb(&order->outline->ordered_abbrevs, code);
    text_add_span(&order->outline->ordered_abbrevs, (const char *)spelling.data, spelling.size);
}

static void list_die(struct order *order, uint64_t offset)
{
    list_code(order, abbrev_code_at(order->outline->root.unit, offset));
}

// A record without a name is no candidate itself, but is read along with the one that holds it.
static void list_record(struct order *order, uint32_t index, unsigned depth)
{
    struct outline *outline = order->outline;
    uint32_t holder = read_children(outline, index);

    list_die(order, outline_entry(outline, index)->offset);
    OUTLINE_EACH_CHILD (child, outline, holder) {
        const struct entry *part = outline_entry(outline, child);

        if (!entry_is_data_member(part) && part->tag != DW_TAG_inheritance &&
            !entry_is_virtual_method(part))
            continue;
        list_die(order, part->offset);

        uint32_t type = outline_type_of(outline, child);
        const struct entry *inner = outline_entry(outline, type);
        if (tag_is_record(inner->tag) && inner->namer == child && depth < MAX_NESTING)
            list_record(order, type, depth + 1);
    }
}

void order_abbrevs(struct outline *outline, const struct candidates *candidates)
{
    if (!outline->abbrevs || outline->abbrevs->has_extension ||
        candidates->types.count > MAX_CANDIDATES)
        return;

    size_t count = outline->abbrevs->by_code.count;
    AUTO(free) bool *is_listed = xcalloc(count, sizeof *is_listed);
    struct order order = {outline, is_listed};

    list_die(&order, outline->root.unit->header_size);
    VECTOR_EACH (candidate, &candidates->types)
        if (candidate->kind == CANDIDATE_RECORD)
            list_record(&order, candidate->index, 0);
    for (uint64_t code = 1; code < count; code++)
        list_code(&order, code);
}
