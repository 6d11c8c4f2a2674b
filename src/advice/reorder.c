#include "advice/reorder.h"

#include "advice/packing.h"
#include "base/text.h"
#include "layout/extent.h"

#define NOT_REPRODUCED                                                                   \
    "the ABI's rules do not give its present layout; it may have unnamed bit-fields or " \
    "overlapping members"

struct model {
    struct shapes *shapes;
    const struct layout *layout;
    struct puzzle puzzle;
    VECTOR(const struct member *) members; // one for each item
    const struct member *flexible;
    uint64_t end; // of the items, as they are now
};

static void model_free(struct model *model)
{
    puzzle_free(&model->puzzle);
    VECTOR_FREE(&model->members);
}

static const char *check_record(const struct layout *layout)
{
    const struct record *record = layout->shape->record;
    const struct toolchain *toolchain = record->toolchain;
    bool has_other_bit_rules = target_has_microsoft_bit_fields(&toolchain->target) ||
                               toolchain->target.machine == MACHINE_AVR;

    if (!is_c_family(toolchain) && toolchain->language != LANGUAGE_GO)
        return "the compiler, not the source, decides the order in this language";
    if (record->naming == NAMED_BY_USE && !strstr(record->name, "<unnamed-type-"))
        return "the compiler wrote this type";
    if (layout->padding.bytes == UNKNOWN || layout->shape->has_opaque_base)
        return "part of its layout is unknown";
    if (layout->shape->is_packed)
        return "it is packed, and DWARF does not say how";
    if (!is_power_of_two(layout->shape->align))
        return layout->shape->has_unexplained_gap ? NOT_REPRODUCED : "its alignment is unknown";
    ARRAY_EACH (member, record->members, record->member_count)
        if (member->bit_size && (has_other_bit_rules || member->stated_align))
            return "its bit-fields follow rules that are not modelled";
    return NULL;
}

// Whether a subobject of this class lies at the very start of `shape`.
static bool starts_with_class(struct shapes *shapes, const struct shape *shape, const char *name)
{
    if (!shape || shape->record->name == name)
        return shape != NULL;
    for (uint32_t i = 0; i < shape->record->base_count; i++)
        if (shape->record->bases[i].offset == 0 &&
            starts_with_class(shapes, shape->bases[i].shape, name))
            return true;
    ARRAY_EACH (member, shape->record->members, shape->record->member_count)
        if (member->bit_offset == 0 &&
            starts_with_class(shapes, shape_of_type(shapes, type_innermost(member->type)), name))
            return true;
    return false;
}

static bool clashes_at_start(const struct model *model, const struct member *member)
{
    const struct hierarchy *hierarchy = &model->layout->hierarchy;
    const struct shape *type = shape_of_type(model->shapes, type_innermost(member->type));

    for (size_t i = 1; type && i < hierarchy->count; i++)
        if (hierarchy->all[i]->offset == 0 && hierarchy->all[i]->shape->is_empty &&
            starts_with_class(model->shapes, type, hierarchy->all[i]->name))
            return true;
    return false;
}

// A last member of no size is a flexible array, in one spelling or another, and stays last.
static const char *add_members(struct model *model)
{
    const struct record *record = model->layout->shape->record;

    ARRAY_EACH (member, record->members, record->member_count) {
        uint64_t size = type_size(model->shapes, member->type);
        align_set align = member_align(model->shapes, member);

        if (member->is_vfptr)
            continue;
        if (size == UNKNOWN || !is_power_of_two(align))
            return "the size or alignment of a member is unknown";
        if (member == &record->members[record->member_count - 1] &&
            type_ends_open(model->shapes, member->type)) {
            model->flexible = member;
            VECTOR_PUSH(&model->puzzle.trailers, (struct trailer){size, align});
            continue;
        }
        VECTOR_PUSH(&model->members, member);
        VECTOR_PUSH(&model->puzzle.items,
                    (struct item){member->bit_size ? member->bit_size : 8 * size, align,
                                  member->bit_size ? size : 0, clashes_at_start(model, member)});
    }
    return NULL;
}

static bool reproduces_members(struct model *model, uint64_t start)
{
    model->end = model->puzzle.start = start;
    for (size_t i = 0; i < model->members.count; i++) {
        if (item_place(&model->puzzle.items.items[i], model->end) !=
            model->members.items[i]->bit_offset)
            return false;
        model->end = item_end(&model->puzzle.items.items[i], model->end);
    }
    return true;
}

// Of the places where the bases may end, takes the last that gives the present offsets.
static bool choose_start(struct model *model)
{
    AUTO(free) footprint_list starts = {0};
    const struct footprint *best = NULL;

    model->layout->shape->abi->list_base_footprints(model->shapes, model->layout->shape, &starts);
    VECTOR_EACH (start, &starts)
        if ((!best || start->data_size > best->data_size) &&
            reproduces_members(model, 8 * start->data_size))
            best = start;
    // An empty base past the data can push members aside in ways that are not modelled.
    ARRAY_EACH (each, model->layout->hierarchy.all, model->layout->hierarchy.count)
        if (best && (*each)->shape->is_empty && (*each)->offset > 0 &&
            ((*each)->is_virtual ||
             (!(*each)->root->is_virtual && (*each)->offset >= best->data_size)))
            return false;
    model->puzzle.least_size = best ? best->size : 0;
    return best && reproduces_members(model, 8 * best->data_size);
}

// Takes the largest footprint of a virtual base that puts it at its offset and ends by `limit`.
static bool add_virtual_base(struct model *model, const struct subobject *base, uint64_t *end,
                             uint64_t limit)
{
    AUTO(free) footprint_list footprints = {0};
    struct trailer best = {0};

    base->shape->abi->list_footprints(model->shapes, base->shape, &footprints);
    VECTOR_EACH (footprint, &footprints)
        if (align_up(*end, footprint->align) == base->offset &&
            base->offset + footprint->size <= limit)
            best = (struct trailer){MAX(best.size, footprint->size),
                                    MAX(best.align, footprint->align)};
    VECTOR_PUSH(&model->puzzle.trailers, best);
    *end = base->offset + best.size;
    return best.align != 0;
}

static bool add_virtual_bases(struct model *model)
{
    const struct hierarchy *hierarchy = &model->layout->hierarchy;
    const struct subobject *pending = NULL;
    uint64_t end = bits_to_bytes(model->end);

    ARRAY_EACH (each, hierarchy->virtual_bases, hierarchy->virtual_base_count) {
        if ((*each)->claimed_by || (*each)->offset == 0)
            continue;
        if (pending && !add_virtual_base(model, pending, &end, (*each)->offset))
            return false;
        pending = *each;
    }
    return !pending || add_virtual_base(model, pending, &end, model->layout->shape->record->size);
}

static const char *build_model(struct model *model)
{
    const struct shape *shape = model->layout->shape;
    const char *refusal = check_record(model->layout);

    if (refusal || (refusal = add_members(model)))
        return refusal;
    model->puzzle.align = shape->align;
    if (!choose_start(model) || !add_virtual_bases(model) ||
        puzzle_size(&model->puzzle, model->end) != shape->record->size)
        return NOT_REPRODUCED;
    return NULL;
}

static void list_placements(const struct model *model, const uint32_t *order,
                            struct reordering *result, struct arena *arena)
{
    AUTO(free) bool *is_moved = xcalloc(model->members.count, sizeof *is_moved);
    uint64_t end = model->puzzle.start;

    mark_moved(order, model->members.count, is_moved);
    result->members = ARENA_ARRAY(arena, struct placement, model->members.count + 1);
    for (size_t i = 0; i < model->members.count; i++) {
        const struct item *item = &model->puzzle.items.items[order[i]];

        result->members[result->count++] =
            (struct placement){model->members.items[order[i]], item_place(item, end), is_moved[i]};
        end = item_end(item, end);
    }
    if (model->flexible)
        result->members[result->count++] = (struct placement){
            model->flexible, align_up(end, 8 * member_align(model->shapes, model->flexible)),
            false};
}

struct reordering reorder_members(struct shapes *shapes, const struct layout *layout,
                                  bool wants_order, struct arena *arena)
{
    const struct shape *shape = layout->shape;
    const struct record *record = shape->record;
    struct reordering result = {.size = record->size, .is_proven = true};
    SCOPED(model_free) struct model model = {.shapes = shapes, .layout = layout};

    // With nothing to swap or no whole byte to win, the rules need not be known.
    if (record->kind == RECORD_UNION || record->member_count < 2U + shape_has_own_vfptr(shape) ||
        (layout->padding.bytes == 0 && layout->padding.bits < 8))
        return result;
    result.refusal = build_model(&model);
    if (result.refusal || puzzle_bound(&model.puzzle) >= record->size || model.members.count == 0)
        return result;

    AUTO(free) uint32_t *order = xcalloc(model.members.count, sizeof *order);
    result.is_proven = find_smallest_order(&model.puzzle, order);
    if (puzzle_size_of_order(&model.puzzle, order) >= record->size)
        return result;
    result.size = puzzle_size_of_order(&model.puzzle, order);
    if (wants_order) {
        reduce_moves(&model.puzzle, order);
        result.size = puzzle_size_of_order(&model.puzzle, order);
        list_placements(&model, order, &result, arena);
    }
    return result;
}
