#include "abi/itanium/footprint.h"

#include "layout/alignment.h"
#include "layout/extent.h"

// Where the data of a class can end, part by part.
struct ending {
    uint64_t data_size, size;
};

typedef VECTOR(struct ending) ending_list;

struct lister {
    struct shapes *shapes;
    struct map endings_by_shape; // so that a repeated base is worked out once
    struct arena arena;
};

static const ending_list *endings_of(struct lister *lister, const struct shape *shape);

static void lister_free(struct lister *lister)
{
    map_free(&lister->endings_by_shape);
    arena_free(&lister->arena);
}

static void add_ending(ending_list *list, struct ending ending)
{
    VECTOR_EACH (known, list)
        if (known->data_size == ending.data_size && known->size == ending.size)
            return;
    VECTOR_PUSH(list, ending);
}

static void replace(ending_list *list, ending_list *by)
{
    VECTOR_FREE(list);
    *list = *by;
}

// A part with data starts at or after the data before it, which rules out the endings past it.
static void follow_with_data(const ending_list *before, uint64_t offset, uint64_t end,
                             ending_list *after)
{
    VECTOR_EACH (ending, before)
        if (ending->data_size <= offset)
            add_ending(after, (struct ending){end, MAX(ending->size, end)});
}

static void follow_with_empty(const ending_list *before, uint64_t end, ending_list *after)
{
    VECTOR_EACH (ending, before)
        add_ending(after, (struct ending){ending->data_size, MAX(ending->size, end)});
}

static void follow_with_base(struct lister *lister, ending_list *endings, uint64_t offset,
                             const struct shape *base)
{
    ending_list after = {0};

    if (base->may_be_empty)
        follow_with_empty(endings, offset + base->record->size, &after);
    if (!base->is_empty)
        VECTOR_EACH (ending, endings_of(lister, base))
            follow_with_data(endings, offset, offset + ending->size, &after);
    replace(endings, &after);
}

static bool holds_class(const struct shape *shape, const struct shape *wanted, struct map *visited)
{
    if (!map_add(visited, (uintptr_t)shape))
        return false;
    ARRAY_EACH (base, shape->bases, shape->record->base_count)
        if (base->shape &&
            (is_same_class(base->shape, wanted) || holds_class(base->shape, wanted, visited)))
            return true;
    return false;
}

// [[no_unique_address]] puts an empty member at 0, unless something of its type is there already.
static bool may_overlap(const struct shape *owner, const struct member *member,
                        const struct shape *type, struct lister *lister)
{
    SCOPED(map_free) struct map visited = {0};

    if (member->bit_offset == 0 || type->record->base_count || type->record->member_count)
        return true;
    for (const struct member *other = owner->record->members; other < member; other++)
        if (other->bit_offset == 0 && shape_of_type(lister->shapes, type_innermost(other->type)))
            return true;
    ARRAY_EACH (base, owner->bases, owner->record->base_count)
        if (base->shape && base->shape->record->member_count > base->shape->is_dynamic)
            return true;
    return holds_class(owner, type, &visited);
}

static void follow_with_member(struct lister *lister, ending_list *endings,
                               const struct shape *owner, const struct member *member)
{
    const struct shape *type = shape_of_type(lister->shapes, member->type);
    uint64_t end_bit = member_end_bit(lister->shapes, member);
    uint64_t size = type_size(lister->shapes, member->type);
    uint64_t offset = member->bit_offset / 8;
    uint64_t end = bits_to_bytes(end_bit);
    ending_list after = {0};

    if (end_bit == UNKNOWN) {
        endings->count = 0;
        return;
    }
    follow_with_data(endings, member->bit_size ? end : offset, end, &after);
    if (member->bit_size && is_power_of_two(size)) // `: 0`, or reserved bits up to the unit's end
        follow_with_data(endings, end, align_up(end, size), &after);
    if (type && type->may_be_empty && may_overlap(owner, member, type, lister))
        follow_with_empty(endings, end, &after);
    if (type && !type->is_empty && type->virtual_base_count == 0)
        VECTOR_EACH (ending, endings_of(lister, type))
            follow_with_data(endings, offset, offset + ending->size, &after);
    // Where the data of a member with virtual bases ends is left open.
    for (uint64_t tail = 1; type && type->virtual_base_count && tail < highest_bit(type->align) &&
                            tail < MIN(size - type->data_end + 1, 64);
         tail++)
        follow_with_data(endings, offset, end - tail, &after);
    replace(endings, &after);
}

static void follow_bases(struct lister *lister, const struct shape *shape, ending_list *endings)
{
    const struct record *record = shape->record;
    uint64_t start = shape->primary_is_virtual    ? shape->primary->data_end
                     : shape_has_own_vfptr(shape) ? record->toolchain->target.pointer_size
                                                  : 0;

    add_ending(endings, (struct ending){start, start});
    for (int is_later = 0; is_later <= 1; is_later++)
        for (uint32_t i = 0; i < record->base_count; i++)
            if (!record->bases[i].is_virtual &&
                (shape->bases[i].shape != shape->primary) == is_later)
                follow_with_base(lister, endings, record->bases[i].offset, shape->bases[i].shape);
}

static void follow_parts(struct lister *lister, const struct shape *shape, ending_list *endings)
{
    follow_bases(lister, shape, endings);
    ARRAY_EACH (member, shape->record->members, shape->record->member_count)
        if (!member->is_vfptr)
            follow_with_member(lister, endings, shape, member);
}

static const ending_list *endings_of(struct lister *lister, const struct shape *shape)
{
    const struct record *record = shape->record;
    ending_list *known = map_get(&lister->endings_by_shape, (uintptr_t)shape);
    AUTO(free) ending_list endings = {0};

    if (known)
        return known;
    if (record->kind == RECORD_UNION)
        add_ending(&endings, (struct ending){shape->data_end, shape->data_end});
    else if (!shape->has_opaque_base)
        follow_parts(lister, shape, &endings);
    if (shape->may_be_pod)
        add_ending(&endings, (struct ending){record->size, record->size});

    known = ARENA_NEW(&lister->arena, ending_list);
    known->items = ARENA_COPY_VECTOR(&lister->arena, &endings);
    known->count = endings.count;
    map_put(&lister->endings_by_shape, (uintptr_t)shape, known);
    return known;
}

// A class without virtual bases shows its whole size, which must come out right.
static bool gives_stated_size(const struct shape *shape, struct footprint footprint)
{
    return shape->virtual_base_count ||
           align_up(MAX(footprint.size, 1), footprint.align) == shape->record->size;
}

static void add_footprints(const struct shape *shape, const ending_list *endings, align_set aligns,
                           uint64_t pack, footprint_list *footprints)
{
    for (; aligns; aligns &= aligns - 1)
        VECTOR_EACH (ending, endings) {
            struct footprint footprint = {ending->data_size, ending->size, lowest_bit(aligns), pack,
                                          shape->is_empty ||
                                              (shape->may_be_empty && !ending->data_size)};

            if (gives_stated_size(shape, footprint))
                VECTOR_PUSH(footprints, footprint);
        }
}

void list_footprints_if_packed(struct shapes *shapes, const struct shape *shape,
                               bool suspects_packing, footprint_list *footprints)
{
    SCOPED(lister_free) struct lister lister = {.shapes = shapes};
    const ending_list *endings = endings_of(&lister, shape);
    uint64_t stated = shape->record->stated_align;

    if (!shape->is_packed)
        add_footprints(shape, endings, shape->non_virtual_align, 0, footprints);
    for (uint64_t pack = 0; (suspects_packing || shape->is_packed) && pack <= MAX_PACK;
         pack = pack ? 2 * pack : 1) {
        align_set aligns = packed_non_virtual_align(shapes, shape, pack);

        if (aligns && stated)
            aligns =
                align_larger(aligns, shape->virtual_base_count ? align_range(1, stated) : stated);
        add_footprints(shape, endings, aligns, pack, footprints);
    }
}

void list_base_footprints(struct shapes *shapes, const struct shape *shape,
                          footprint_list *footprints)
{
    SCOPED(lister_free) struct lister lister = {.shapes = shapes};
    AUTO(free) ending_list endings = {0};

    follow_bases(&lister, shape, &endings);
    VECTOR_EACH (ending, &endings)
        VECTOR_PUSH(footprints,
                    (struct footprint){.data_size = ending->data_size, .size = ending->size});
}
