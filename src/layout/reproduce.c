#include "layout/reproduce.h"

#include "base/text.h"
#include "layout/extent.h"
#include "layout/spans.h"

#include <inttypes.h>

enum {
    MAX_BIT_FIELD_FILLER = 16, // bytes; a larger gap is filled with an array
    FILLER_COST = 2,           // an attribute costs 1, and is the likelier cause of a gap
};

// One attempt, with the record packed or not.
struct replay {
    struct record_plan *plan;
    const struct toolchain *toolchain;
    struct arena *arena; // NULL for a trial, which writes no fillers
    uint64_t max_align;
    uint64_t end;                 // of the members so far, in bits
    uint64_t unit_end, unit_size; // of the open run of Microsoft's bit-fields; else 0
    unsigned cost;
    struct text filler;
};

static bool is_union(const struct replay *replay)
{
    return replay->plan->shape->record->kind == RECORD_UNION;
}

// No field crosses a unit of its type, so that each lands right after the one before.
static void add_unnamed_bit_fields(struct replay *replay, struct bit_span gap, uint64_t unit_size)
{
    struct text *text = &replay->filler;
    const char *type = unit_size == 1   ? "char"
                       : unit_size == 2 ? "short"
                       : unit_size == 4 ? "int"
                                        : "long long";

    for (uint64_t at = gap.start, next; at < gap.end; at = next) {
        next = MIN(align_up(at + 1, 8 * unit_size), gap.end);
        if (at == gap.start)
            text_printf(text, "%sunsigned %s", text->length ? " " : "", type);
        text_printf(text, " : %" PRIu64 "%s", next - at, next == gap.end ? ";" : ",");
    }
}

// On Arm a bit-field without a name raises the record's alignment to that of its type.
static uint64_t filler_unit_size(const struct replay *replay)
{
    const struct target *target = &replay->toolchain->target;
    bool would_align =
        target_unnamed_bit_fields_align(target) && lowest_bit(replay->plan->shape->align) < 4;

    return target->pointer_size < 4 || would_align ||
                   toolchain_has_microsoft_bit_fields(replay->toolchain)
               ? 1
               : 4;
}

static void fill(struct replay *replay, struct bit_span gap)
{
    uint64_t bytes = span_as_padding(gap).bytes;

    if (bytes > MAX_BIT_FIELD_FILLER || is_union(replay)) {
        text_printf(&replay->filler, "%schar unrecorded_%u[%" PRIu64 "];",
                    replay->filler.length ? " " : "",
                    replay->arena ? ++*replay->plan->array_count : 0, bytes);
        gap.start = gap.end / 8 * 8;
    }
    add_unnamed_bit_fields(replay, gap, filler_unit_size(replay));
}

static const char *take_filler(struct replay *replay)
{
    bool is_kept = replay->filler.length && replay->arena;
    const char *filler = is_kept ? arena_strdup(replay->arena, replay->filler.data) : NULL;

    replay->cost += replay->filler.length ? FILLER_COST : 0;
    text_truncate(&replay->filler, 0);
    return filler;
}

static bool allows(const struct replay *replay, const struct planned_member *member, uint64_t align)
{
    return is_power_of_two(align) && align <= replay->max_align && member->start % (8 * align) == 0;
}

static void place_plain_member(struct replay *replay, struct planned_member *member, uint64_t end)
{
    bool is_packed = replay->plan->is_packed || member->is_packed;
    uint64_t natural = lowest_bit(member->align);
    uint64_t align = is_packed ? 1 : natural;
    bool takes_attribute = !member->is_anonymous && !replay->plan->is_under_pragma;

    if (member->wanted_align > natural && allows(replay, member, member->wanted_align) &&
        takes_attribute)
        align = member->aligned = member->wanted_align;
    // Under `#pragma pack(2)`, members keep some of their alignment.
    for (uint64_t kept = natural; kept > align && takes_attribute; kept /= 2)
        if (align_up(end, 8 * align) < member->start && allows(replay, member, kept) &&
            align_up(end, 8 * kept) == member->start)
            align = member->aligned = kept;
    if (align_up(end, 8 * align) < member->start)
        fill(replay, (struct bit_span){end, member->start});
}

static bool straddles(const struct planned_member *member, uint64_t start, uint64_t align)
{
    return bit_field_straddles(start, member->bits, member->unit_size, align);
}

// A bit-field follows the one before, unless it would then cross a unit of its type.
static void place_bit_field(struct replay *replay, const struct planned_member *member,
                            uint64_t end)
{
    uint64_t align = lowest_bit(member->align);
    bool is_pushed = !replay->plan->is_packed && !member->is_packed &&
                     straddles(member, end, align) && align_up(end, 8 * align) == member->start;

    if (end < member->start && !is_pushed)
        fill(replay, (struct bit_span){end, member->start});
}

// Under Microsoft's rules a run of bit-fields of one size takes up whole units of that size.
static bool place_microsoft_bit_field(struct replay *replay, const struct planned_member *member)
{
    uint64_t unit_bits = 8 * member->unit_size;
    uint64_t end = replay->end;

    if (member->unit_size != replay->unit_size || member->start >= replay->unit_end) {
        uint64_t step = replay->plan->is_packed ? 8 : 8 * lowest_bit(member->align);
        uint64_t closed = MAX(end, replay->unit_end);
        uint64_t next = align_up(closed, step);
        bool is_in_next = member->start + member->bits <= next + unit_bits;
        bool overflows = member->start == next && end + member->bits > replay->unit_end;

        if (member->start < next)
            return false;
        // The rest of the open unit must be filled, or this field would move into it.
        if (member->unit_size == replay->unit_size && !overflows)
            add_unnamed_bit_fields(replay, (struct bit_span){0, replay->unit_end - end},
                                   member->unit_size);
        end = is_in_next ? next : member->start / step * step;
        if (!is_in_next)
            fill(replay, (struct bit_span){closed, end});
        replay->unit_size = member->unit_size;
        replay->unit_end = end + unit_bits;
    }
    add_unnamed_bit_fields(replay, (struct bit_span){0, member->start - end}, member->unit_size);
    return member->start + member->bits <= replay->unit_end;
}

static bool is_misplaced(const struct replay *replay, const struct planned_member *member)
{
    uint64_t align = highest_bit(member->align);

    if (!member->unit_size)
        return !allows(replay, member, align);
    return align > replay->max_align || straddles(member, member->start, align);
}

static bool place_member(struct replay *replay, struct planned_member *member)
{
    struct record_plan *plan = replay->plan;
    bool is_microsoft = member->unit_size && toolchain_has_microsoft_bit_fields(replay->toolchain);
    uint64_t end = is_microsoft ? replay->end : MAX(replay->end, replay->unit_end);

    member->aligned = 0;
    member->is_packed = !plan->is_packed && is_misplaced(replay, member);
    if (member->start < end || (is_union(replay) && member->start) ||
        (member->is_packed && (member->is_anonymous || is_microsoft)))
        return false;
    if (is_microsoft) {
        plan->needs_pragma = plan->is_packed;
        if (!place_microsoft_bit_field(replay, member))
            return false;
    } else if (member->unit_size) {
        place_bit_field(replay, member, end);
    } else {
        place_plain_member(replay, member, end);
        replay->unit_end = replay->unit_size = 0;
    }
    member->filler = take_filler(replay);
    replay->cost += member->is_packed + (member->aligned != 0);
    replay->end = member->start + member->bits;
    if (!plan->is_packed && !member->is_packed)
        plan->align = align_larger(plan->align, member->align);
    plan->align = align_larger(plan->align, MAX(member->aligned, 1));
    return true;
}

static bool place_members(struct replay *replay)
{
    struct record_plan *plan = replay->plan;
    const struct shape *shape = plan->shape;
    uint64_t stated = shape->record->stated_align;
    uint64_t wanted = stated & shape->align ? stated : lowest_bit(shape->align);
    uint64_t end = 0;

    ARRAY_EACH (member, plan->members, plan->count) {
        if (is_union(replay))
            replay->end = replay->unit_end = replay->unit_size = 0;
        if (!place_member(replay, member))
            return false;
        end = MAX(end, MAX(replay->end, replay->unit_end));
    }
    // Where the alignment is one of several, a gap at the end tells which.
    for (uint64_t align = replay->max_align; align > wanted; align /= 2)
        if (align_up(end, 8 * align) == 8 * plan->size && align_up(end, 4 * align) < 8 * plan->size)
            wanted = align;
    // Under Microsoft's ABI the pragma would not override the attribute of a member's type.
    if (plan->is_under_pragma && plan->is_nested)
        wanted = 1;
    plan->aligned = wanted > lowest_bit(plan->align) && wanted <= replay->max_align ? wanted : 0;
    plan->align = align_larger(plan->align, MAX(plan->aligned, 1));
    if (align_up(end, 8 * lowest_bit(plan->align)) < 8 * plan->size)
        fill(replay, (struct bit_span){is_union(replay) ? 0 : end, 8 * plan->size});
    if (replay->filler.length && plan->count && plan->members[plan->count - 1].is_flexible)
        return false;
    plan->filler = take_filler(replay);
    replay->cost += plan->is_packed + (plan->aligned != 0);
    return end <= 8 * plan->size;
}

// What the attempt adds to the plain declaration; UINT32_MAX where it fails.
static unsigned attempt(struct record_plan *plan, bool is_packed, struct arena *arena)
{
    uint64_t max_align = MAX(highest_bit(plan->shape->align), 1);
    struct replay replay = {
        .plan = plan,
        .toolchain = plan->shape->record->toolchain,
        .arena = arena,
        .max_align = plan->size ? MIN(max_align, lowest_bit(plan->size)) : max_align,
    };

    plan->is_packed = is_packed;
    plan->needs_pragma = false;
    plan->align = 1;

    bool succeeds = place_members(&replay);
    text_free(&replay.filler);
    return succeeds ? replay.cost : UINT32_MAX;
}

// A record that shows no sign of packing is packed only as a last resort.
bool plan_record(struct record_plan *plan, struct arena *arena)
{
    unsigned plain = plan->is_under_pragma ? UINT32_MAX : attempt(plan, false, NULL);
    bool is_packed =
        plain == UINT32_MAX || (plan->shape->is_packed && attempt(plan, true, NULL) <= plain);

    return attempt(plan, is_packed, arena) != UINT32_MAX;
}
