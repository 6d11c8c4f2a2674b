#include "advice/reorder.h"

#include "advice/search.h"
#include "layout/extent.h"

enum {
    MAX_NESTING = 64, // of types whose advice is followed into one another
};

// The work on one type.
struct plan {
    struct advisor *advisor;
    const struct advice_request *request;
    const struct record *record;
    unsigned depth;

    struct record_packing problem;
    struct intent intent;
    struct packing allowed; // the problem, with its restrictions
    uint32_t *order;
    struct reordering result;
};

static void plan_free(struct plan *plan)
{
    record_packing_free(&plan->problem);
    intent_free(&plan->intent);
    packing_free(&plan->allowed);
    free(plan->order);
}

static uint64_t smallest_size(const struct packing *packing)
{
    AUTO(free) uint32_t *order = packing_present_order(packing);

    find_smallest_order(packing, order);
    return packing_size_of_order(packing, order);
}

static uint64_t smallest_size_under(const struct plan *plan, hold_set holds)
{
    SCOPED(packing_free)
    struct packing packing = intent_restrict(&plan->intent, &plan->problem.packing, holds);

    return smallest_size(&packing);
}

// With nothing to swap or no whole byte to win, the rules need not be known.
static bool is_plainly_tight(const struct layout *layout)
{
    const struct record *record = layout->shape->record;

    if (record->toolchain->language == LANGUAGE_OTHER)
        return false;
    return record->kind == RECORD_UNION ||
           record->member_count < 2U + shape_has_own_vfptr(layout->shape) ||
           (layout->padding.bytes == 0 && layout->padding.bits < 8);
}

// Leaves `plan->order` NULL where no search is needed, or none can be trusted.
static void find_size(struct plan *plan, const struct layout *layout)
{
    const struct advice_request *request = plan->request;
    struct reordering *result = &plan->result;

    plan->record = layout->shape->record;
    *result = (struct reordering){.size = plan->record->size, .is_proven = true};
    if (is_plainly_tight(layout))
        return;
    if (!request->options.ignores_intent && is_register_map(plan->advisor, layout->shape))
        result->refusal = "every member is volatile, so it is taken for a register map";
    else
        result->refusal =
            record_packing_build(plan->advisor->layouts->shapes, layout, &plan->problem);
    if (result->refusal || packing_lower_bound(&plan->problem.packing) >= result->size)
        return;

    intent_read(plan->advisor, &plan->problem, &request->options,
                request->cache_line ? request->cache_line
                                    : target_cache_line(&plan->record->toolchain->target),
                &plan->intent);
    plan->allowed = intent_restrict(&plan->intent, &plan->problem.packing, BINDING_HOLDS);
    plan->order = packing_present_order(&plan->allowed);
    result->is_proven = find_smallest_order(&plan->allowed, plan->order);
    result->size = packing_size_of_order(&plan->allowed, plan->order);

    // An attribute that the format cannot show may align the type to anything that divides its
    // size.
    if (plan->record->toolchain->omits_alignment && result->size % lowest_bit(plan->record->size)) {
        *result =
            (struct reordering){.refusal = ALIGNMENT_NOT_RECORDED, .size = plan->record->size};
        free(TAKE(plan->order));
    }
}

// Takes on more restrictions if they cost no byte, and leave at most `max_moves` moves. It takes
// over `narrower`, and returns whether it was used.
static bool prefer(struct plan *plan, struct packing narrower, size_t max_moves)
{
    AUTO(free) uint32_t *order = packing_present_order(&narrower);
    bool is_free = packing_allows(&narrower, plan->order);

    if (!is_free && packing_lower_bound(&narrower) <= plan->result.size) {
        find_smallest_order(&narrower, order);
        if (packing_size_of_order(&narrower, order) == plan->result.size) {
            reduce_moves(&narrower, order);
            is_free = mark_moved(order, narrower.items.count, NULL) <= max_moves;
        }
        if (is_free)
            SWAP(order, plan->order);
    }
    if (is_free)
        SWAP(narrower, plan->allowed);
    packing_free(&narrower);
    return is_free;
}

static bool shares_line(const struct plan *plan, size_t index)
{
    const struct member *const *members = plan->problem.members.items;
    uint32_t line = members[index]->line;

    return line && ((index > 0 && members[index - 1]->line == line) ||
                    (index + 1 < plan->problem.members.count && members[index + 1]->line == line));
}

// Forbids the moves that are more than a change of lines: those that pass `public:` or `private:`,
// and those that disturb a line with several members.
static struct packing with_simple_moves(const struct plan *plan)
{
    const struct member *const *members = plan->problem.members.items;
    struct packing packing = packing_copy(&plan->allowed);
    uint32_t splits = 0;

    for (size_t i = 1; members && i < packing.items.count; i++) {
        splits += members[i]->access != members[i - 1]->access || shares_line(plan, i) ||
                  shares_line(plan, i - 1);
        packing.items.items[i].section += splits;
    }
    return packing;
}

static void choose_order(struct plan *plan)
{
    hold_set wish = plan->intent.holds & HOLD_BIT(HOLD_FIRST_IF_FREE);

    reduce_moves(&plan->allowed, plan->order);
    if (wish &&
        !prefer(plan, intent_restrict(&plan->intent, &plan->problem.packing, BINDING_HOLDS | wish),
                SIZE_MAX))
        plan->intent.members.items[0].holds &= ~wish;
    prefer(plan, with_simple_moves(plan),
           mark_moved(plan->order, plan->allowed.items.count, NULL) + 1);
}

// Advice on nested types.
//
//   struct in  { char a; long b; char c; };        24 bytes, or 16
//   struct out { char x; struct in in; char y; };  40 bytes, or 32, or 24 once `in` is 16
//
// A type's savings are its own, so that they add up. But people follow all the advice at once, so
// the order for `out` should suit both sizes of `in`, and its assertion must hold for both.

static uint64_t size_after_advice(const struct plan *outer, const struct shape *shape);

// The size of a member's or a base's type once all advice has been followed; or UNKNOWN.
static uint64_t type_size_after_advice(const struct plan *plan, const struct type *type)
{
    struct shapes *shapes = plan->advisor->layouts->shapes;
    const struct shape *shape = shape_of_type(shapes, type_innermost(type));
    uint64_t size = type_size(shapes, type);

    if (!shape || !size || !shape->record->size)
        return size;

    uint64_t element = size_after_advice(plan, shape);
    if (element == shape->record->size)
        return size;
    return element == UNKNOWN ? UNKNOWN : size / shape->record->size * element;
}

static bool will_shrink(const struct plan *plan, const struct type *type)
{
    return type_size_after_advice(plan, type) != type_size(plan->advisor->layouts->shapes, type);
}

static bool has_shrinking_base(const struct plan *plan)
{
    ARRAY_EACH (base, plan->record->bases, plan->record->base_count)
        if (will_shrink(plan, base->type))
            return true;
    return false;
}

static bool has_shrinking_part(const struct plan *plan)
{
    ARRAY_EACH (member, plan->record->members, plan->record->member_count)
        if (will_shrink(plan, member->type))
            return true;
    return has_shrinking_base(plan);
}

// Gives the items their sizes after advice. Returns false if one is unknown, or if a base shrinks,
// since where the members then start depends on more than its size.
static bool shrink_items(const struct plan *plan, struct packing *packing)
{
    for (size_t i = 0; i < packing->items.count; i++) {
        uint64_t size = type_size_after_advice(plan, plan->problem.members.items[i]->type);

        if (size == UNKNOWN)
            return false;
        if (!packing->items.items[i].unit)
            packing->items.items[i].bits = 8 * size;
    }
    return !has_shrinking_base(plan);
}

static bool suits_present_sizes(const struct plan *plan, const uint32_t *order)
{
    return packing_size_of_order(&plan->allowed, order) == plan->result.size &&
           packing_allows(&plan->allowed, order);
}

static void allow_for_nested_advice(struct plan *plan)
{
    struct reordering *result = &plan->result;

    result->has_nested_advice = has_shrinking_part(plan);
    result->size_with_nested = result->has_nested_advice ? UNKNOWN : result->size;
    if (!result->has_nested_advice)
        return;

    SCOPED(packing_free) struct packing shrunk = packing_copy(&plan->allowed);
    AUTO(free) uint32_t *order = packing_present_order(&shrunk);
    if (!shrink_items(plan, &shrunk))
        return;
    find_smallest_order(&shrunk, order);
    if (packing_size_of_order(&shrunk, order) < packing_size_of_order(&shrunk, plan->order) ||
        !packing_allows(&shrunk, plan->order)) {
        reduce_moves(&shrunk, order);
        if (suits_present_sizes(plan, order) && packing_allows(&shrunk, order))
            SWAP(order, plan->order);
    }
    result->size_with_nested = packing_size_of_order(&shrunk, plan->order);
    result->nested_advice_joins_hot_spots = !packing_allows(&shrunk, plan->order);
}

// For a type that keeps its order.
static uint64_t size_with_shrunk_parts(struct plan *plan, const struct layout *layout)
{
    SCOPED(record_packing_free) struct record_packing problem = {0};

    if (!has_shrinking_part(plan))
        return plan->record->size;
    if (plan->record->kind == RECORD_UNION ||
        record_packing_build(plan->advisor->layouts->shapes, layout, &problem))
        return UNKNOWN;
    SWAP(problem, plan->problem);

    AUTO(free) uint32_t *order = packing_present_order(&plan->problem.packing);
    return shrink_items(plan, &plan->problem.packing)
               ? packing_size_of_order(&plan->problem.packing, order)
               : UNKNOWN;
}

static uint64_t work_out_size_after_advice(const struct plan *outer, const struct shape *shape)
{
    SCOPED(arena_free) struct arena arena = {0};
    SCOPED(plan_free)
    struct plan plan = {
        .advisor = outer->advisor, .request = outer->request, .depth = outer->depth + 1};
    const struct layout *layout = layout_of_part(outer->advisor->layouts, shape, &arena);

    if (!layout)
        return shape->record->size;
    plan.record = shape->record;
    if (outer->advisor->is_foreign(shape->record))
        return size_with_shrunk_parts(&plan, layout);
    find_size(&plan, layout);
    if (plan.result.size == shape->record->size)
        return size_with_shrunk_parts(&plan, layout);
    choose_order(&plan);
    allow_for_nested_advice(&plan);
    return plan.result.size_with_nested;
}

static uint64_t size_after_advice(const struct plan *outer, const struct shape *shape)
{
    const struct advice_request *request = outer->request;
    uint64_t settings = hash_mix(request->cache_line, request->options.ignores_intent);

    if (outer->depth == MAX_NESTING)
        return UNKNOWN;
    ARRAY_EACH (name, request->options.keep, request->options.keep_count)
        settings = hash_mix_string(settings, *name);

    uint64_t key = advisor_key(FACT_SIZE_AFTER_ADVICE, shape, settings);
    const uint64_t *known = map_get(&outer->advisor->facts, key);
    if (known)
        return *known;

    uint64_t size = work_out_size_after_advice(outer, shape);
    map_put(&outer->advisor->facts, key, arena_copy(&outer->advisor->arena, &size, sizeof size));
    return size;
}

static void list_placements(struct plan *plan, struct arena *arena)
{
    const struct packing *packing = &plan->allowed;
    struct reordering *result = &plan->result;
    AUTO(free) bool *is_moved = xcalloc(packing->items.count, sizeof *is_moved);
    struct frontier frontier = packing_start(packing);

    result->count = packing->items.count;
    result->members = ARENA_ARRAY(arena, struct placement, result->count);
    mark_moved(plan->order, result->count, is_moved);
    for (size_t i = 0; i < result->count; i++)
        result->members[i] = (struct placement){
            plan->problem.members.items[plan->order[i]],
            packing_place(packing, &packing->items.items[plan->order[i]], &frontier), is_moved[i]};

    uint64_t end = bits_to_bytes(frontier.bit);
    result->virtual_base_count = packing->virtual_bases.count;
    result->virtual_bases = ARENA_ARRAY(arena, struct placed_base, result->virtual_base_count);
    for (size_t i = 0; i < result->virtual_base_count; i++) {
        end = align_up(end, packing->virtual_bases.items[i].align);
        result->virtual_bases[i] = (struct placed_base){plan->problem.virtual_bases.items[i], end};
        end += packing->virtual_bases.items[i].size;
    }
}

// Members that are held for one reason are listed together. Those that the user named are listed
// even for a type that is tight, so that a name which matches nothing can be told from them.
static void list_held(struct plan *plan, struct arena *arena)
{
    const struct advice_options *options = &plan->request->options;
    SCOPED_VECTOR(struct held_member) held = {0};

    ARRAY_EACH (name, options->keep, options->keep_count)
        ARRAY_EACH (member, plan->record->members, plan->record->member_count)
            if (member_answers_to(plan->advisor->layouts->shapes, member, *name))
                VECTOR_PUSH(&held, (struct held_member){member, HOLD_REQUESTED, *name});
    for (enum hold hold = 0; plan->order && hold < HOLD_COUNT; hold++) {
        if (hold == HOLD_REQUESTED || (hold == HOLD_FIRST_IF_FREE && !plan->result.count))
            continue;
        for (size_t i = 0; i < plan->intent.members.count; i++)
            if (plan->intent.members.items[i].holds & HOLD_BIT(hold))
                VECTOR_PUSH(&held,
                            (struct held_member){plan->problem.members.items[i], hold, NULL});
    }
    plan->result.held = held.count ? ARENA_COPY_VECTOR(arena, &held) : NULL;
    plan->result.held_count = held.count;
}

// Adds the kinds of hold one by one, and blames that with which the last smaller order goes.
static const struct held_member *find_blocker(const struct plan *plan)
{
    hold_set holds = HOLDS_WITHOUT_INTENT;
    hold_set all = (plan->intent.holds & BINDING_HOLDS) | HOLDS_WITHOUT_INTENT;

    ARRAY_EACH (held, plan->result.held, plan->result.held_count) {
        if (holds & HOLD_BIT(held->hold))
            continue;
        holds |= HOLD_BIT(held->hold);
        if (holds == all || smallest_size_under(plan, holds) >= plan->record->size)
            return held;
    }
    return NULL;
}

static void measure_cost_of_intent(struct plan *plan)
{
    struct reordering *result = &plan->result;

    if (!(plan->intent.holds & BINDING_HOLDS & ~HOLDS_WITHOUT_INTENT) ||
        packing_lower_bound(&plan->problem.packing) >= result->size)
        return;

    uint64_t size = smallest_size_under(plan, HOLDS_WITHOUT_INTENT);
    result->size_ignoring_intent = size < result->size ? size : 0;
    if (size < result->size && result->size == plan->record->size)
        result->blocker = find_blocker(plan);
}

struct reordering reorder_members(struct advisor *advisor, const struct layout *layout,
                                  const struct advice_request *request, struct arena *arena)
{
    SCOPED(plan_free) struct plan plan = {.advisor = advisor, .request = request};

    find_size(&plan, layout);
    if (!request->wants_order)
        return plan.result;
    if (plan.result.size < plan.record->size) {
        choose_order(&plan);
        allow_for_nested_advice(&plan);
        list_placements(&plan, arena);
    }
    list_held(&plan, arena);
    if (plan.order)
        measure_cost_of_intent(&plan);
    return plan.result;
}
