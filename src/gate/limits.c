// The rules that look at one type by itself.
#include "gate/held_types.h"
#include "gate/type_check.h"

#include <inttypes.h>

#define UNPROVEN "is partly unknown, so it cannot be shown to"

struct finding *add_finding(struct check *check, struct checked_type *type, enum rule_kind rule,
                            struct position position, const char *claim)
{
    const char *message = arena_printf(&check->arena, "%s %s",
                                       quoted_type_name(check, type->report, &check->arena), claim);
    struct finding **last = &type->findings;

    // Several sections may set the same rule.
    for (; *last; last = &(*last)->next)
        if ((*last)->rule == rule && strings_equal((*last)->message, message))
            return *last;
    *last = ARENA_NEW(&check->arena, struct finding);
    **last = (struct finding){.rule = rule, .type = type, .position = position, .message = message};
    return *last;
}

// A line above the type's own is in a file that was included in the middle of the type.
struct position member_position(const struct checked_type *type, const struct report_row *row)
{
    bool is_known = row && type->position.line && row->line >= type->position.line;

    return (struct position){type->position.path, is_known ? row->line : type->position.line};
}

const char *describe_moves(const struct report *report, struct arena *arena)
{
    const struct report_reorder *reorder = report->reorder;
    SCOPED(text_free) struct text cure = {0};

    if (!reorder || !reorder->count)
        return NULL;
    if (reorder->move_count) {
        text_printf(&cure, "to make it %" PRIu64 " bytes, ", reorder->size);
        text_add_moves(&cure, reorder);
        return arena_strdup(arena, cure.data);
    }
    // An early snapshot has the order, but not the moves.
    text_printf(&cure, "this order makes it %" PRIu64 " bytes: ", reorder->size);
    ARRAY_EACH (member, reorder->members, reorder->count)
        text_printf(&cure, "%s%s", member == reorder->members ? "" : ", ",
                    member->name ? member->name : "(anonymous)");
    return arena_strdup(arena, cure.data);
}

static const struct report_row *find_row_at(const struct report_row *rows, size_t count,
                                            uint64_t offset)
{
    ARRAY_EACH (row, rows, count) {
        if (row->kind == ROW_PADDING || !report_row_is_placed(row) || offset < row->offset ||
            offset - row->offset >= row->size)
            continue;

        const struct report_row *found = row->kind == ROW_MEMBER && !row->name
                                             ? find_row_at(row->rows, row->row_count, offset)
                                             : row;
        if (found)
            return found;
    }
    return NULL;
}

const struct report_row *own_row_at(const struct report *report, uint64_t offset)
{
    return find_row_at(report->rows, report->row_count, offset);
}

static bool has_member(const struct report_row *rows, size_t count, const char *name)
{
    ARRAY_EACH (row, rows, count)
        if (row->kind == ROW_MEMBER && (row->name ? strings_equal(row->name, name)
                                                  : has_member(row->rows, row->row_count, name)))
            return true;
    return false;
}

static void accept_gaps(struct type_check *state, struct rule *rule)
{
    state->reason = rule->reason;
    state->accepts_all |= rule->gaps.count == 0;
    VECTOR_EACH (gap, &rule->gaps)
        VECTOR_EACH (hole, &state->holes) {
            if (!strings_equal(hole->after, gap->text))
                continue;
            gap->has_matched = true;
            if (hole->is_accepted)
                continue;
            hole->is_accepted = true;
            state->accepted.bytes += hole->unused.bytes;
            state->accepted.bits += hole->unused.bits;
        }
}

// Finishes the claim with the gaps, and takes the text.
static struct finding *add_gap_finding(struct type_check *state, enum rule_kind rule,
                                       struct text *claim, bool is_deep)
{
    text_add_holes(claim, &state->holes, rule == RULE_NO_PADDING);
    if (is_deep)
        text_add_inner_holes(claim, state->report);

    struct finding *finding =
        add_finding(state->check, state->type, rule, state->position, text_string(claim));
    finding->cure = describe_moves(state->report, &state->check->arena);
    text_free(claim);
    return finding;
}

// Whether `amount` breaks `limit` even with what is accepted taken off.
static bool exceeds(struct type_check *state, uint64_t amount, uint64_t accepted, uint64_t limit)
{
    bool is_excused =
        state->accepts_all || (amount != UNKNOWN && amount - MIN(accepted, amount) <= limit);

    if (amount > limit && is_excused)
        state->type->acceptance = state->reason;
    return amount > limit && !is_excused;
}

static uint64_t measure_size(const struct report_row *row)
{
    return row->size == UNKNOWN ? 0 : row->size;
}

static uint64_t measure_base_padding(const struct report_row *row)
{
    uint64_t bits = 0;

    for (size_t i = 0; row->kind >= ROW_BASE && i < row->row_count; i++)
        bits += row->rows[i].kind == ROW_PADDING ? 8 * measure_size(&row->rows[i])
                                                 : measure_base_padding(&row->rows[i]);
    return bits;
}

static uint64_t measure_deep_padding(const struct report_row *row)
{
    uint64_t bits = row->inner_padding_bits;

    ARRAY_EACH (inner, row->rows, row->row_count)
        bits += inner->kind == ROW_PADDING && row->kind >= ROW_BASE ? 8 * measure_size(inner)
                                                                    : measure_deep_padding(inner);
    return bits;
}

struct share {
    const char *largest; // the held type that has the most; or NULL
    uint64_t most, total;
};

// How much of a type's size or padding belongs to the types that it holds.
static void add_shares(struct share *share, const struct report_row *rows, size_t count,
                       uint64_t (*measure)(const struct report_row *), struct arena *arena)
{
    ARRAY_EACH (row, rows, count) {
        const char *held = held_type_name(row, arena);
        uint64_t amount = held ? measure(row) : 0;

        if (!held)
            add_shares(share, row->rows, row->row_count, measure, arena);
        share->total += amount;
        if (amount > share->most)
            *share = (struct share){held, amount, share->total};
    }
}

static struct share held_share(const struct type_check *state,
                               uint64_t (*measure)(const struct report_row *))
{
    struct share share = {0};

    add_shares(&share, state->report->rows, state->report->row_count, measure,
               &state->check->arena);
    return share;
}

// Both are in bits. A type whose own padding is within the limit fails only by what it holds.
static void blame_padding(struct type_check *state, struct finding *finding, uint64_t amount,
                          uint64_t limit, bool is_deep)
{
    struct share share = held_share(state, is_deep ? measure_deep_padding : measure_base_padding);

    if (amount == UNKNOWN)
        return;
    finding->excess = bits_to_bytes(amount - limit);
    if (amount <= limit + share.total + 8 * state->accepted.bytes + state->accepted.bits)
        finding->held_type = share.largest;
}

static void check_padding(struct type_check *state, const struct limits *limits)
{
    struct padding_totals totals = padding_totals_of(state->report, state->counts_each_arm);
    uint64_t bytes = limits->is_deep ? totals.deep.bytes : totals.bytes;
    uint64_t bits = totals.deep.bytes == UNKNOWN || totals.deep.bits == UNKNOWN
                        ? UNKNOWN
                        : 8 * totals.deep.bytes + totals.deep.bits;
    struct text claim = {0};

    if (limits->max_padding != UNKNOWN &&
        exceeds(state, bytes, state->accepted.bytes, limits->max_padding)) {
        if (bytes == UNKNOWN)
            text_printf(&claim, UNPROVEN " have at most %" PRIu64 " bytes of padding",
                        limits->max_padding);
        else
            text_printf(&claim, "has %" PRIu64 " byte%s of padding, above the limit of %" PRIu64,
                        bytes, plural(bytes), limits->max_padding);
        blame_padding(state, add_gap_finding(state, RULE_MAX_PADDING, &claim, limits->is_deep),
                      bytes == UNKNOWN ? UNKNOWN : 8 * bytes, 8 * limits->max_padding,
                      limits->is_deep);
    }
    if (limits->forbids_padding &&
        exceeds(state, bits, 8 * state->accepted.bytes + state->accepted.bits, 0)) {
        text_add(&claim, bits == UNKNOWN ? UNPROVEN " have no padding" : "has padding");
        blame_padding(state, add_gap_finding(state, RULE_NO_PADDING, &claim, true), bits, 0, true);
    }
}

static void check_size(struct type_check *state, uint64_t limit)
{
    uint64_t size = state->report->size;
    struct text claim = {0};

    if (limit == UNKNOWN || size <= limit)
        return;
    if (size == UNKNOWN) {
        text_printf(&claim, UNPROVEN " fit in %" PRIu64 " bytes", limit);
        add_gap_finding(state, RULE_MAX_SIZE, &claim, false);
        return;
    }
    text_printf(&claim, "is %" PRIu64 " bytes, above the limit of %" PRIu64, size, limit);

    struct finding *finding = add_gap_finding(state, RULE_MAX_SIZE, &claim, false);
    struct share share = held_share(state, measure_size);
    finding->excess = size - limit;
    finding->held_type = size <= limit + share.most ? share.largest : NULL;
}

// A snapshot holds the order that was worked out when it was written.
static bool needs_other_advice(const struct type_check *state)
{
    const struct report *report = state->report;

    if (!state->type->selected->stored || report_savings(report) == 0)
        return false;
    for (const struct section_match *match = state->type->sections; match; match = match->next)
        VECTOR_EACH (keep, &match->rule->keeps)
            if (has_member(report->rows, report->row_count, keep->text))
                return true;
    return false;
}

static const char *find_obstacle_to_order(const struct type_check *state)
{
    const struct report *report = state->report;

    if (report_savings(report) == UNKNOWN)
        return report->reorder->refusal;
    if (report->padding.bytes == UNKNOWN)
        return "part of its layout is unknown";
    if (needs_other_advice(state))
        return "its snapshot holds an order that was found without the rule's keep";
    return report->reorder->left_alone;
}

static void check_order(struct type_check *state)
{
    const struct report *report = state->report;
    const char *obstacle = find_obstacle_to_order(state);
    uint64_t savings = report_savings(report);
    uint64_t least = min_savings_bytes(state->min_savings, report->size);
    struct text claim = {0};

    if (obstacle) {
        state->type->obstacle = obstacle;
        state->type->acceptance = state->reason ? state->reason : state->type->acceptance;
    } else if (exceeds(state, savings, state->accepted.bytes, least ? least - 1 : 0)) {
        text_printf(&claim, "is %" PRIu64 " bytes, but could be %" PRIu64, report->size,
                    report->size - savings);
        add_gap_finding(state, RULE_REORDER, &claim, false)->excess = savings;
    }
}

static void check_false_sharing(struct type_check *state)
{
    const struct report *report = state->report;
    const struct report_locks *locks = report->locks;
    struct check *check = state->check;
    uint64_t line = check->cache_line ? check->cache_line : locks ? locks->target_line : 0;

    if (!locks || !locks->shared_line || locks->shared_line > line) {
        if (!locks || report->deep_padding.bytes == UNKNOWN)
            add_finding(check, state->type, RULE_NO_FALSE_SHARING, state->position,
                        UNPROVEN " keep its atomics and locks apart");
        return;
    }

    const struct report_row *first = own_row_at(report, locks->first.offset);
    const struct report_row *second = own_row_at(report, locks->second.offset);
    AUTO(free)
    char *claim = xasprintf("has '%s' at offset %" PRIu64 " and '%s' at %" PRIu64
                            " in one cache line of %" PRIu64 " bytes",
                            locks->first.path, locks->first.offset, locks->second.path,
                            locks->second.offset, line);
    struct finding *finding = add_finding(check, state->type, RULE_NO_FALSE_SHARING,
                                          member_position(state->type, second), claim);

    finding->cure = arena_printf(
        &check->arena, "if different threads use them, part them with alignas(%" PRIu64 ")", line);
    if (first && first == second)
        finding->held_type = held_type_name(first, &check->arena);
}

static void apply(struct type_check *state, const struct limits *limits)
{
    state->counts_deep |= limits->is_deep || limits->forbids_padding;
    state->counts_bits |= limits->forbids_padding;
    state->wants_same_layout |= limits->wants_same_layout;
    check_size(state, limits->max_size);
    check_padding(state, limits);
    if (limits->forbids_false_sharing)
        check_false_sharing(state);
    if (limits->wants_smallest_order)
        check_order(state);
}

static void take_settings(struct type_check *state, const struct limits *limits)
{
    if (limits->min_savings.is_set)
        state->min_savings = limits->min_savings;
    if (limits->allows_growth || limits->forbids_growth)
        state->allows_growth = limits->allows_growth;
    state->counts_each_arm |= limits->counts_each_arm;
}

// Where settings disagree, the one that is said more narrowly holds: a section for some types
// before the command line, and that before a section for all. Among equals it is the last.
static void gather_settings(struct type_check *state)
{
    const struct report *report = state->report;

    for (const struct section_match *match = state->type->sections; match; match = match->next)
        if (!match->rule->types.count && !match->rule->sources.count)
            take_settings(state, &match->rule->limits);
    take_settings(state, &state->check->limits);
    for (const struct section_match *match = state->type->sections; match; match = match->next) {
        if (match->rule->types.count || match->rule->sources.count)
            take_settings(state, &match->rule->limits);
        VECTOR_EACH (keep, &match->rule->keeps)
            keep->has_matched |= has_member(report->rows, report->row_count, keep->text);
    }
}

void apply_limits(struct type_check *state)
{
    struct check *check = state->check;
    bool has_rule = limits_are_set(&check->limits);

    gather_settings(state);
    list_holes(state->report, state->counts_each_arm, &state->holes);
    for (const struct section_match *match = state->type->sections; match; match = match->next)
        if (match->rule->is_acceptance)
            accept_gaps(state, match->rule);
    state->position = state->type->position;
    apply(state, &check->limits);
    for (const struct section_match *match = state->type->sections; match; match = match->next) {
        const struct report_place *place = &match->place;

        has_rule |= limits_are_set(&match->rule->limits);
        if (place->path)
            state->position =
                (struct position){repository_show(&check->repository, place), place->line};
        apply(state, &match->rule->limits);
        state->position = state->type->position;
    }
    if (!has_rule)
        check_order(state);
}
