#include "abi/itanium/derive_offsets.h"

#include "abi/itanium/footprint.h"
#include "base/hash.h"
#include "layout/extent.h"

enum {
    MAX_STEPS = 200000,
    MAX_EMPTIES = 4096,
    // An empty subobject inside a member can collide only near the start of what holds it.
    NEAR_START = 256,
};

// Two subobjects of one empty class may not share an address.
struct empty {
    const char *class_name;
    uint64_t offset;
};

typedef VECTOR(struct empty) empty_list;

// A virtual base that no class has claimed, with all that lies in it.
struct block {
    struct subobject *base;
    footprint_list footprints;
    empty_list empties;
    uint64_t offset; // in the run under way
    uint64_t agreed; // in all finished runs; UNKNOWN once two differ
};

struct search {
    struct hierarchy *hierarchy;
    VECTOR(struct block) blocks;
    empty_list placed;
    uint64_t pack;
    size_t steps, finished_runs;
    bool gave_up;
};

struct state {
    uint64_t data_size, size, align;
};

static void add_hierarchy_empties(struct search *search, const struct hierarchy *hierarchy,
                                  const struct subobject *anchor, uint64_t start, empty_list *list);

static bool holds_empty_class(struct shapes *shapes, const struct shape *shape, struct map *visited)
{
    if (!shape || !map_add(visited, (uintptr_t)shape))
        return false;
    if (shape->may_be_empty)
        return true;
    ARRAY_EACH (base, shape->bases, shape->record->base_count)
        if (holds_empty_class(shapes, base->shape, visited))
            return true;
    ARRAY_EACH (member, shape->record->members, shape->record->member_count)
        if (holds_empty_class(shapes, shape_of_type(shapes, type_innermost(member->type)), visited))
            return true;
    return false;
}

static void add_member_empties(struct search *search, const struct member *member, uint64_t start,
                               empty_list *list)
{
    struct shapes *shapes = search->hierarchy->shapes;
    const struct shape *shape = shape_of_type(shapes, type_innermost(member->type));
    uint64_t end = start + MIN(type_size(shapes, member->type), NEAR_START);
    SCOPED(map_free) struct map visited = {0};
    SCOPED(arena_free) struct arena arena = {0};
    struct hierarchy inner;

    if (!shape || (start >= NEAR_START && !shape->may_be_empty) ||
        !holds_empty_class(shapes, shape, &visited))
        return;
    if (!succeeded(hierarchy_build(shapes, shape, &arena, &inner))) {
        search->gave_up = true;
        return;
    }
    derive_virtual_base_offsets(&inner);
    for (; start < end && !search->gave_up; start += MAX(shape->record->size, 1))
        add_hierarchy_empties(search, &inner, NULL, start, list);
}

// The complete object, or the unclaimed virtual base, whose position fixes this subobject's.
static const struct subobject *anchor_of(const struct subobject *subobject, uint64_t *offset)
{
    for (*offset = 0;; subobject = subobject->root->claimed_by) {
        *offset += subobject->offset_in_root;
        if (!subobject->root->claimed_by)
            return subobject->root;
    }
}

// Lists those that lie in `anchor`, or, without one, those of the whole placed object.
static void add_hierarchy_empties(struct search *search, const struct hierarchy *hierarchy,
                                  const struct subobject *anchor, uint64_t start, empty_list *list)
{
    ARRAY_EACH (each, hierarchy->all, hierarchy->count) {
        const struct subobject *subobject = *each;
        uint64_t offset = subobject->offset;

        if (anchor && anchor_of(subobject, &offset) != anchor)
            continue;
        search->gave_up |= offset == UNKNOWN || !subobject->shape || list->count > MAX_EMPTIES;
        if (search->gave_up)
            return;
        if (subobject->shape->may_be_empty)
            VECTOR_PUSH(list, (struct empty){subobject->name, start + offset});
        ARRAY_EACH (member, subobject->shape->record->members,
                    subobject->shape->record->member_count)
            add_member_empties(search, member, start + offset + member->bit_offset / 8, list);
    }
}

static bool collides(const struct search *search, const struct block *block, uint64_t offset)
{
    VECTOR_EACH (empty, &block->empties)
        VECTOR_EACH (placed, &search->placed)
            if (placed->class_name == empty->class_name && placed->offset == offset + empty->offset)
                return true;
    return false;
}

static void finish_run(struct search *search, struct state state)
{
    const struct record *record = search->hierarchy->complete->shape->record;

    if (align_up(state.size, MAX(state.align, record->stated_align)) != record->size)
        return;
    VECTOR_EACH (block, &search->blocks)
        block->agreed =
            search->finished_runs == 0 || block->agreed == block->offset ? block->offset : UNKNOWN;
    search->finished_runs++;
}

static struct state place_block(struct search *search, struct block *block,
                                const struct footprint *footprint, struct state state)
{
    uint64_t align = search->pack ? MIN(footprint->align, search->pack) : footprint->align;

    block->offset = 0;
    if (!footprint->is_empty || collides(search, block, 0))
        for (block->offset = align_up(state.data_size, align);
             collides(search, block, block->offset);)
            block->offset += align;
    VECTOR_EACH (empty, &block->empties)
        VECTOR_PUSH(&search->placed,
                    (struct empty){empty->class_name, block->offset + empty->offset});

    if (!footprint->is_empty)
        state.data_size = block->offset + footprint->size;
    state.size =
        MAX(state.size, footprint->is_empty ? block->offset + block->base->shape->record->size
                                            : state.data_size);
    state.align = MAX(state.align, align);
    return state;
}

static bool is_repeat(const footprint_list *list, const struct footprint *footprint)
{
    for (const struct footprint *earlier = list->items; earlier < footprint; earlier++)
        if (earlier->size == footprint->size && earlier->align == footprint->align &&
            earlier->is_empty == footprint->is_empty)
            return true;
    return false;
}

static void place_from(struct search *search, size_t index, struct state state)
{
    size_t placed_count = search->placed.count;

    search->gave_up |= ++search->steps > MAX_STEPS;
    if (search->gave_up || state.size > search->hierarchy->complete->shape->record->size)
        return;
    if (index == search->blocks.count) {
        finish_run(search, state);
        return;
    }

    struct block *block = &search->blocks.items[index];
    VECTOR_EACH (footprint, &block->footprints) {
        if (!is_repeat(&block->footprints, footprint))
            place_from(search, index + 1, place_block(search, block, footprint, state));
        search->placed.count = placed_count;
    }
}

static void run_search(struct search *search, bool suspects_packing)
{
    struct hierarchy *hierarchy = search->hierarchy;
    AUTO(free) footprint_list starts = {0};

    VECTOR_EACH (block, &search->blocks) {
        block->footprints.count = 0;
        list_footprints_if_packed(hierarchy->shapes, block->base->shape, suspects_packing,
                                  &block->footprints);
    }
    list_footprints_if_packed(hierarchy->shapes, hierarchy->complete->shape, suspects_packing,
                              &starts);
    VECTOR_EACH (start, &starts) {
        search->pack = start->pack;
        place_from(search, 0, (struct state){start->data_size, start->size, start->align});
    }
}

static bool shows_packing(struct shapes *shapes, const struct shape *shape)
{
    ARRAY_EACH (member, shape->record->members, shape->record->member_count) {
        const struct shape *inner = shape_of_type(shapes, type_innermost(member->type));

        if (inner && inner->is_packed)
            return true;
    }
    return shape->is_packed || shape->record->toolchain->max_field_align;
}

static void search_all(struct search *search)
{
    struct hierarchy *hierarchy = search->hierarchy;
    bool suspects_packing = false;
    bool has_empties = false;

    ARRAY_EACH (subobject, hierarchy->all, hierarchy->count) {
        suspects_packing |= shows_packing(hierarchy->shapes, (*subobject)->shape);
        search->gave_up |= (*subobject)->shape->has_unexplained_gap;
    }
    VECTOR_EACH (block, &search->blocks) {
        add_hierarchy_empties(search, hierarchy, block->base, 0, &block->empties);
        has_empties |= block->empties.count > 0;
    }
    if (has_empties)
        add_hierarchy_empties(search, hierarchy, hierarchy->complete, 0, &search->placed);
    if (!suspects_packing)
        run_search(search, false);
    if (search->finished_runs == 0) // a size that cannot be reproduced is a sign of packing too
        run_search(search, true);
}

void derive_virtual_base_offsets(struct hierarchy *hierarchy)
{
    const struct shape *shape = hierarchy->complete->shape;
    struct search search = {.hierarchy = hierarchy};

    if (shape->has_opaque_base || shape->record->size == UNKNOWN)
        return;
    ARRAY_EACH (base, hierarchy->virtual_bases, hierarchy->virtual_base_count)
        if (!(*base)->claimed_by)
            VECTOR_PUSH(&search.blocks, (struct block){.base = *base});
    if (search.blocks.count)
        search_all(&search);

    VECTOR_EACH (block, &search.blocks) {
        if (search.finished_runs && !search.gave_up)
            block->base->offset = block->agreed;
        VECTOR_FREE(&block->footprints);
        VECTOR_FREE(&block->empties);
    }
    VECTOR_FREE(&search.blocks);
    VECTOR_FREE(&search.placed);
    hierarchy_spread_offsets(hierarchy);
}
