#include "advice/intent.h"

#include "advice/synchronizers.h"
#include "base/text.h"
#include "layout/extent.h"

// The holds under which no member crosses the held one.
#define BARRIERS (~(HOLD_BIT(HOLD_DISTANCE) | HOLD_BIT(HOLD_LIFETIME)))

const char *hold_reason(enum hold hold)
{
    static const char *const reasons[] = {
        [HOLD_FLEXIBLE_ARRAY] = "a flexible array has to be last",
        [HOLD_REQUESTED] = "no member crosses one that you asked to keep",
        [HOLD_TRAILING_ARRAY] = "a trailing array stays last, as data may run on past it",
        [HOLD_FIRST_STRUCT] = "a first struct or union stays first, as pointers may be cast to it",
        [HOLD_MARKER] = "no member crosses a zero-length array, as it marks a place",
        [HOLD_CACHE_ALIGNED] = "no member crosses one that is aligned to a cache line",
        [HOLD_DISTANCE] = "atomics and locks that are a cache line apart stay so",
        [HOLD_LIFETIME] = "members with a constructor or destructor keep their order",
        [HOLD_FIRST_IF_FREE] = "a first struct or union stays first where that costs nothing",
    };

    return reasons[hold];
}

typedef bool shape_test(struct advisor *advisor, const struct shape *shape);

// A type can hold another twice at each of many levels, so each answer is worked out only once.
static bool ask_once(struct advisor *advisor, enum advisor_fact fact, const struct shape *shape,
                     shape_test *test)
{
    static const bool answers[] = {false, true};
    uint64_t key = advisor_key(fact, shape, 0);
    const bool *known = map_get(&advisor->facts, key);

    if (!known) {
        map_put(&advisor->facts, key, &answers[false]); // in case damaged types form a cycle
        known = &answers[test(advisor, shape)];
        map_put(&advisor->facts, key, known);
    }
    return *known;
}

static shape_test shape_ends_in_array, shape_is_nontrivial;

// Before C99, and in C++ still, a flexible array is written with a length of 1 or 0.
static bool ends_in_array(struct advisor *advisor, const struct type *type)
{
    const struct type *bare = type_bare(type);
    const struct shape *shape = shape_of_type(advisor->layouts->shapes, type);

    if (shape)
        return ask_once(advisor, FACT_ENDS_IN_ARRAY, shape, shape_ends_in_array);
    return bare->kind == TYPE_ARRAY && (bare->count <= 1 || bare->count == UNKNOWN);
}

// Every arm of a union is its end.
static bool shape_ends_in_array(struct advisor *advisor, const struct shape *shape)
{
    const struct record *record = shape->record;

    if (record->member_count == 0)
        return record->base_count &&
               ends_in_array(advisor, record->bases[record->base_count - 1].type);
    for (uint32_t i = record->kind == RECORD_UNION ? 0 : record->member_count - 1;
         i < record->member_count; i++)
        if (ends_in_array(advisor, record->members[i].type))
            return true;
    return false;
}

bool is_nontrivial(struct advisor *advisor, const struct type *type)
{
    const struct shape *shape = shape_of_type(advisor->layouts->shapes, type_innermost(type));

    return shape && ask_once(advisor, FACT_IS_NONTRIVIAL, shape, shape_is_nontrivial);
}

static bool shape_is_nontrivial(struct advisor *advisor, const struct shape *shape)
{
    const struct record *record = shape->record;

    if (record->is_nontrivial || record->has_user_constructor || shape->is_dynamic ||
        shape->has_opaque_base)
        return true;
    ARRAY_EACH (base, record->bases, record->base_count)
        if (is_nontrivial(advisor, base->type))
            return true;
    ARRAY_EACH (member, record->members, record->member_count)
        if (is_nontrivial(advisor, member->type))
            return true;
    return false;
}

static bool is_volatile(struct advisor *advisor, const struct type *type)
{
    unsigned qualifiers = 0;

    type = type_bare_qualified(type, &qualifiers);
    while (type->kind == TYPE_ARRAY)
        type = type_bare_qualified(type->target, &qualifiers);

    const struct shape *shape = shape_of_type(advisor->layouts->shapes, type);
    return (qualifiers & QUALIFIER_VOLATILE) ||
           (shape && ask_once(advisor, FACT_IS_VOLATILE, shape, is_register_map));
}

bool is_register_map(struct advisor *advisor, const struct shape *shape)
{
    ARRAY_EACH (member, shape->record->members, shape->record->member_count)
        if (!is_volatile(advisor, member->type))
            return false;
    return shape->record->member_count > 0;
}

bool member_answers_to(struct shapes *shapes, const struct member *member, const char *name)
{
    const struct shape *shape = member->name ? NULL : shape_of_type(shapes, member->type);

    for (uint32_t i = 0; shape && i < shape->record->member_count; i++)
        if (member_answers_to(shapes, &shape->record->members[i], name))
            return true;
    return strings_equal(member->name, name);
}

// In C a first member is the only way to write a base class, and repr(C) follows C. Go's strings
// and slices are structs too, so there only an embedded field counts.
static hold_set holds_of_first(const struct member *member, enum language language)
{
    if (type_bare(member->type)->kind != TYPE_RECORD)
        return 0;
    if (language == LANGUAGE_C || language == LANGUAGE_RUST)
        return HOLD_BIT(HOLD_FIRST_STRUCT);
    return language == LANGUAGE_CXX || member->is_embedded ? HOLD_BIT(HOLD_FIRST_IF_FREE) : 0;
}

static hold_set read_signs(struct advisor *advisor, const struct record_packing *problem,
                           size_t index, uint64_t cache_line)
{
    const struct member *member = problem->members.items[index];
    const struct item *item = &problem->packing.items.items[index];
    enum language language = problem->layout->shape->record->toolchain->language;
    bool is_last = index == problem->members.count - 1;
    hold_set holds = index == 0 ? holds_of_first(member, language) : 0;

    if (is_last && ends_in_array(advisor, member->type))
        holds |= HOLD_BIT(HOLD_TRAILING_ARRAY);
    else if (type_bare(member->type)->kind == TYPE_ARRAY && item->bits == 0)
        holds |= HOLD_BIT(HOLD_MARKER);
    if (item->align >= cache_line &&
        item->align > type_plain_align(advisor->layouts->shapes, member->type))
        holds |= HOLD_BIT(HOLD_CACHE_ALIGNED);
    if (language == LANGUAGE_CXX && is_nontrivial(advisor, member->type))
        holds |= HOLD_BIT(HOLD_LIFETIME);
    return holds;
}

static hold_set read_demands(struct shapes *shapes, const struct record_packing *problem,
                             size_t index, const struct advice_options *options)
{
    const struct member *member = problem->members.items[index];
    hold_set holds = 0;

    if (index == problem->members.count - 1 && is_c_family(member->type->toolchain) &&
        type_ends_open(shapes, member->type))
        holds |= HOLD_BIT(HOLD_FLEXIBLE_ARRAY);
    ARRAY_EACH (name, options->keep, options->keep_count)
        if (member_answers_to(shapes, member, *name))
            holds |= HOLD_BIT(HOLD_REQUESTED);
    return holds;
}

// The offsets of the first and the last of some hot spots.
struct spread {
    uint64_t first, last;
};

static struct spread widened(struct spread spread, struct hot_spots spots, uint64_t offset)
{
    ARRAY_EACH (spot, spots.items, spots.count)
        spread = (struct spread){MIN(spread.first, offset + spot->offset),
                                 MAX(spread.last, offset + spot->offset)};
    return spread;
}

// Holds each member that has a hot spot a cache line or more from one of another member or a base.
static void hold_distant_spots(struct intent *intent, const struct packing *packing)
{
    const struct spread none = {UINT64_MAX, 0};
    struct spread before = widened(none, intent->base_hot_spots, 0);
    struct spread after = none;

    for (size_t i = 0, k = intent->members.count; k-- > 0; i++) {
        struct member_intent *early = &intent->members.items[i];
        struct member_intent *late = &intent->members.items[k];
        uint64_t early_offset = packing->items.items[i].present_offset;
        uint64_t late_offset = packing->items.items[k].present_offset;

        if (early->hot_spots.count && before.first != UINT64_MAX &&
            widened(none, early->hot_spots, early_offset).last >= before.first + intent->cache_line)
            early->holds |= HOLD_BIT(HOLD_DISTANCE);
        if (late->hot_spots.count &&
            widened(none, late->hot_spots, late_offset).first + intent->cache_line <= after.last)
            late->holds |= HOLD_BIT(HOLD_DISTANCE);
        before = widened(before, early->hot_spots, early_offset);
        after = widened(after, late->hot_spots, late_offset);
    }
}

// One member alone has no order to keep.
static void drop_lone_lifetime(struct intent *intent)
{
    size_t count = 0;

    VECTOR_EACH (member, &intent->members)
        count += (member->holds & HOLD_BIT(HOLD_LIFETIME)) != 0;
    VECTOR_EACH (member, &intent->members)
        member->holds &= count == 1 ? ~HOLD_BIT(HOLD_LIFETIME) : ~0U;
}

void intent_read(struct advisor *advisor, const struct record_packing *problem,
                 const struct advice_options *options, uint64_t cache_line, struct intent *intent)
{
    intent->cache_line = cache_line;
    for (size_t i = 0; i < problem->members.count; i++) {
        struct member_intent member = {
            .holds = read_demands(advisor->layouts->shapes, problem, i, options)};

        if (!options->ignores_intent) {
            member.holds |= read_signs(advisor, problem, i, cache_line);
            member.hot_spots =
                hot_spots_of_type(advisor, problem->members.items[i]->type, cache_line);
        }
        if (member.holds & HOLD_BIT(HOLD_FLEXIBLE_ARRAY))
            member.holds &= ~HOLD_BIT(HOLD_TRAILING_ARRAY);
        VECTOR_PUSH(&intent->members, member);
    }
    intent->base_hot_spots = hot_spots_of_bases(advisor, problem->layout->shape, cache_line);
    hold_distant_spots(intent, &problem->packing);
    drop_lone_lifetime(intent);
    VECTOR_EACH (member, &intent->members)
        intent->holds |= member->holds;
}

void intent_free(struct intent *intent)
{
    VECTOR_FREE(&intent->members);
}

struct packing intent_restrict(const struct intent *intent, const struct packing *packing,
                               hold_set counted)
{
    struct packing restricted = packing_copy(packing);
    uint32_t section = 0;

    for (size_t i = 0; i < restricted.items.count; i++) {
        struct item *item = &restricted.items.items[i];
        hold_set holds = intent->members.items[i].holds & counted;
        bool is_barrier = holds & BARRIERS;

        item->section = section + is_barrier;
        section += 2 * is_barrier;
        item->is_sequenced = holds & HOLD_BIT(HOLD_LIFETIME);
        if (holds & HOLD_BIT(HOLD_DISTANCE)) {
            item->hot_spots = intent->members.items[i].hot_spots;
            restricted.cache_line = intent->cache_line;
        }
    }
    restricted.base_hot_spots = intent->base_hot_spots;
    return restricted;
}
