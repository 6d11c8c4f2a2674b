#include "gate/baseline.h"

#include "base/hash.h"
#include "gate/compare.h"
#include "gate/spelling.h"
#include "report/arms.h"

#include <inttypes.h>

struct error *baseline_check_targets(const struct check *check)
{
    SCOPED(map_free) struct map targets = {0};

    VECTOR_EACH (each, &check->baseline)
        map_add(&targets, hash_string((*each)->target));
    VECTOR_EACH (each, &check->reports)
        if (targets.count && !map_has(&targets, hash_string((*each)->target)))
            return error_with_cure(
                error_new(ERROR_INPUT, "the baseline is for target %s, but %s is for %s",
                          check->baseline.items[0]->target, (*each)->input, (*each)->target),
                "keep one baseline for each target");
    return NULL;
}

static void add_partner(struct check *check, struct map *partners, uint64_t key,
                        struct partner partner)
{
    partner.next = map_get(partners, key);
    if (!partner.next || partner.next->report != partner.report)
        map_put(partners, key, arena_copy(&check->arena, &partner, sizeof partner));
}

static uint64_t name_key(const struct report *report)
{
    return hash_mix_string(hash_comparable(report->name), report->target);
}

static uint64_t declaration_key(const struct report *report)
{
    return hash_mix_string(name_key(report) + report->line, report->path);
}

// A layout that found no partner may still be no new type. It can come from the very declaration
// of one that did, through an #ifdef. And an early baseline does not say how many files declared a
// type, so any of them may be the one that has changed; there the largest namesake is the measure.
static void lend_partners(struct check *check, const pair_list *pairs, struct map *partners)
{
    SCOPED(map_free) struct map lenders = {0};

    VECTOR_EACH (pair, pairs) {
        const struct report *before = pair->before.report;
        const struct report *largest = before ? map_get(&lenders, name_key(before)) : NULL;

        if (before && pair->after.report && pair->after.report->path)
            map_put(&lenders, declaration_key(pair->after.report), before);
        if (before && !before->path && !before->tells_namesakes_apart &&
            (!largest || largest->size < before->size))
            map_put(&lenders, name_key(before), before);
    }
    VECTOR_EACH (report, &check->reports) {
        if (map_has(partners, (uintptr_t)*report))
            continue;

        const struct report *lent = map_get(&lenders, declaration_key(*report));
        lent = lent ? lent : map_get(&lenders, name_key(*report));
        if (lent)
            add_partner(check, partners, (uintptr_t)*report, (struct partner){.report = lent});
    }
}

static void list_vanished(struct check *check, const pair_list *pairs)
{
    SCOPED(map_free) struct map known = {0};

    VECTOR_EACH (pair, pairs)
        if (pair->after.report) {
            map_add(&known, hash_comparable(pair->after.report->name));
            if (pair->is_renamed)
                map_add(&known, hash_comparable(pair->before.report->name));
        }
    VECTOR_EACH (each, &check->baseline)
        if (!omissions_have_name(&check->omissions, (*each)->name) &&
            map_add(&known, hash_comparable((*each)->name)))
            VECTOR_PUSH(&check->vanished, (*each)->name);
}

void baseline_find_partners(struct check *check, struct map *partners)
{
    const struct query *query = &check->query;
    AUTO(free) pair_list pairs = {0};

    if (!check->baseline.count)
        return;
    pair_types(&check->baseline, &check->reports,
               &(struct pairing_options){.lacks_some_files =
                                             query->sources.count || query->excluded_sources.count,
                                         .finds_renames = !query_picks_types(query),
                                         .omissions = &check->omissions},
               &check->repository, &pairs);
    VECTOR_EACH (pair, &pairs)
        if (pair->before.report && pair->after.report)
            add_partner(check, partners, (uintptr_t)pair->after.report,
                        (struct partner){pair->before.report, pair->is_renamed, NULL});
    lend_partners(check, &pairs, partners);
    if (check->reports.count && !query_picks_types(query))
        list_vanished(check, &pairs);
}

struct measure {
    const char *name;
    uint64_t before, after; // becoming UNKNOWN is growth
};

enum {
    MEASURE_SIZE,
    MEASURE_PADDING,
    MEASURE_DEEP_PADDING,
    MEASURE_BITS,
    MEASURE_COUNT,
};

// The program that wrote an early baseline applied C's rules to every language, and took the slice
// that ends a Rust struct for one element. Only the size that it stored for those can be relied on.
static bool was_misread(const struct report *before, const struct report *report)
{
    if (before->each_arm)
        return false;
    ARRAY_EACH (row, report->rows, report->language == LANGUAGE_RUST ? report->row_count : 0)
        if (row->kind == ROW_MEMBER && (row->size == UNKNOWN || ends_with(row->type, "[]")))
            return true;
    return report->language == LANGUAGE_OTHER;
}

// Deep padding and unused bits count only where a rule asks about them. An early baseline knows
// nothing of arms, and did not count the holes under a twin as padding.
static void take_measures(const struct type_check *state, const struct report *before,
                          struct measure *measures)
{
    bool counts_arms = state->counts_each_arm && before->each_arm;
    struct padding_totals old = padding_totals_of(before, counts_arms);
    struct padding_totals new = padding_totals_of(state->report, counts_arms);

    if (!before->each_arm && state->report->each_arm && new.bytes != UNKNOWN)
        new.bytes -= MIN(new.bytes, report_twin_padding(state->report));
    measures[MEASURE_SIZE] = (struct measure){"size", before->size, state->report->size};
    if (was_misread(before, state->report)) {
        measures[MEASURE_SIZE].before = state->report->size == UNKNOWN ? UNKNOWN : before->size;
        return;
    }
    measures[MEASURE_PADDING] = (struct measure){"padding", old.bytes, new.bytes};
    if (state->counts_deep)
        measures[MEASURE_DEEP_PADDING] =
            (struct measure){"deep padding", old.deep.bytes, new.deep.bytes};
    if (state->counts_bits)
        measures[MEASURE_BITS] = (struct measure){"unused bits", old.deep.bits, new.deep.bits};
}

// The first measure, from `first` on, that has moved in this direction; or NULL.
static const struct measure *find_moved(const struct measure *measures, size_t first, int direction)
{
    for (size_t i = first; i < MEASURE_COUNT; i++)
        if (COMPARE(measures[i].after, measures[i].before) == direction)
            return &measures[i];
    return NULL;
}

static void text_add_measure(struct text *text, const struct measure *measure)
{
    bool has_grown = measure->after > measure->before;

    if (measure->before == UNKNOWN || measure->after == UNKNOWN)
        text_printf(text, "its %s is now %s", measure->name, has_grown ? "unknown" : "known");
    else
        text_printf(text, "its %s %s from %" PRIu64 " to %" PRIu64, measure->name,
                    has_grown ? "grew" : "shrank", measure->before, measure->after);
}

static void text_add_origin(struct text *text, const struct change *change)
{
    if (!change || !change->name || change->keeps_bytes)
        return;
    text_printf(text, ", as %s '%s' ", change->subject, change->name);
    if (change->kind == CHANGE_ADDED || change->kind == CHANGE_REMOVED)
        text_printf(text, "was %s", change_kind_name(change->kind));
    else if (change->kind == CHANGE_INSIDE)
        text_add(text, "changed inside");
    else
        text_printf(text, "%s from %s to %s%s", change->kind == CHANGE_MOVED ? "moved" : "went",
                    change->before, change->after, change->kind == CHANGE_RESIZED ? " bytes" : "");
}

// A hole that was there before, behind the same member and no smaller, is not to blame.
static void text_add_new_holes(struct text *text, const struct type_check *state,
                               const struct report *before)
{
    AUTO(free) hole_list old = {0};
    AUTO(free) hole_list new = {0};
    SCOPED(map_free) struct map old_by_member = {0};
    SCOPED(text_free) struct text list = {0};

    list_holes(before, state->counts_each_arm, &old);
    VECTOR_EACH (hole, &old)
        map_put(&old_by_member, hash_comparable(hole->after), hole);
    VECTOR_EACH (hole, &state->holes) {
        const struct hole *earlier = map_get(&old_by_member, hash_comparable(hole->after));

        if (!earlier || hole->unused.bytes > earlier->unused.bytes ||
            (state->counts_bits && hole->unused.bits > earlier->unused.bits))
            VECTOR_PUSH(&new, *hole);
    }
    VECTOR_EACH (hole, &new)
        hole->is_accepted = false;
    text_add_holes(&list, &new, state->counts_bits);
    if (list.length && before->padding.bytes != UNKNOWN)
        text_printf(text, "; new padding%s", list.data);
}

static void add_growth(struct type_check *state, const struct report *before,
                       const struct measure *growth)
{
    struct check *check = state->check;
    const struct change *origin =
        compare_reports(before, state->report, NULL, NULL, &check->arena).origin;
    SCOPED(text_free) struct text claim = {0};

    text_add(&claim, "is worse than in the baseline; ");
    text_add_measure(&claim, growth);
    text_add_origin(&claim, origin);
    text_add_new_holes(&claim, state, before);

    struct finding *finding = add_finding(
        check, state->type, RULE_BASELINE,
        member_position(state->type, origin && !origin->is_inherited ? origin->row : NULL),
        claim.data);
    finding->held_type = origin ? origin->held_type : NULL;
    if (growth->after == UNKNOWN) {
        finding->cure = "supply what is unknown; the note about it says how";
        return;
    }
    finding->excess = growth->after - growth->before;
    finding->cure = describe_moves(state->report, &check->arena);
    if (!finding->cure)
        finding->cure = "if that is meant, run again with --update-baseline";
}

// Two locks are an old offence only if the members that hold them have stayed as they were.
static bool locks_are_unchanged(const struct type_check *state, const struct report *before)
{
    const struct report_locks *locks = state->report->locks;
    SCOPED(arena_free) struct arena arena = {0};
    struct comparison comparison = compare_reports(before, state->report, NULL, NULL, &arena);

    if (!locks || !locks->shared_line)
        return true;

    const struct report_row *first = own_row_at(state->report, locks->first.offset);
    const struct report_row *second = own_row_at(state->report, locks->second.offset);
    ARRAY_EACH (change, comparison.changes, comparison.count)
        if (change->row && (change->row == first || change->row == second ||
                            (change->is_inherited && (!first || first->kind >= ROW_BASE ||
                                                      !second || second->kind >= ROW_BASE))))
            return false;
    return true;
}

// The rules whose findings this partner does not excuse, as a set. Where growth is let pass, it is
// still no excuse for breaking a limit.
static unsigned unexcused_rules(const struct type_check *state, const struct report *before,
                                const struct measure *measures)
{
    unsigned rules = 0;

    if (measures[MEASURE_SIZE].after > measures[MEASURE_SIZE].before)
        rules |= 1U << RULE_MAX_SIZE;
    if (find_moved(measures, MEASURE_PADDING, 1))
        rules |= 1U << RULE_MAX_PADDING | 1U << RULE_NO_PADDING;
    for (const struct finding *finding = state->type->findings; finding; finding = finding->next)
        if (finding->rule == RULE_NO_FALSE_SHARING && !locks_are_unchanged(state, before))
            rules |= 1U << RULE_NO_FALSE_SHARING;
    return rules;
}

// Taking members away often leaves a longer tail. If no order could do better, that is no fault.
static const struct measure *find_growth(const struct type_check *state,
                                         const struct measure *measures)
{
    if (measures[MEASURE_SIZE].after < measures[MEASURE_SIZE].before &&
        report_savings(state->report) == 0)
        return NULL;
    return find_moved(measures, state->allows_growth ? MEASURE_PADDING : MEASURE_SIZE, 1);
}

static void keep_findings(struct checked_type *type, unsigned rules)
{
    for (struct finding **link = &type->findings; *link;)
        if (rules & 1U << (*link)->rule)
            link = &(*link)->next;
        else
            *link = (*link)->next;
}

void baseline_compare(struct type_check *state, const struct partner *partners)
{
    struct checked_type *type = state->type;
    SCOPED(text_free) struct text improvement = {0};
    unsigned unexcused = 0;

    for (const struct partner *partner = partners; partner; partner = partner->next) {
        struct measure measures[MEASURE_COUNT] = {0};

        take_measures(state, partner->report, measures);
        unexcused |= unexcused_rules(state, partner->report, measures);
        type->old_name = partner->is_renamed ? partner->report->name : type->old_name;

        const struct measure *growth = find_growth(state, measures);
        const struct measure *gain = find_moved(measures, MEASURE_SIZE, -1);
        if (growth) {
            keep_findings(type, unexcused & 1U << RULE_NO_FALSE_SHARING);
            add_growth(state, partner->report, growth);
            return;
        }
        if (gain && !improvement.length)
            text_add_measure(&improvement, gain);
    }
    if (type->findings)
        type->acceptance = "it is in the baseline";
    keep_findings(type, unexcused);
    if (state->report->padding.bytes != UNKNOWN)
        type->obstacle = NULL;
    if (improvement.length && !type->findings)
        type->improvement = arena_strdup(&state->check->arena, improvement.data);
}
