#include "gate/check.h"

#include "base/hash.h"
#include "gate/holes.h"

#include <inttypes.h>

struct known_layout {
    const struct report *report;
    const struct known_layout *next;
};

struct trial {
    struct check *check;
    const struct report *report;
    hole_list holes;
    struct padding accepted;
    const char *reason; // for what is accepted
    bool accepts_all;
    VECTOR(struct finding) findings;
    bool was_excused;     // a finding was dropped because of an acceptance
    const char *obstacle; // to judging by the default rule
    bool counts_deep, counts_bits;
};

void check_free(struct check *check)
{
    rules_free(&check->rules);
    VECTOR_FREE(&check->baseline);
    VECTOR_FREE(&check->judgements);
    VECTOR_FREE(&check->vanished);
    map_free(&check->baseline_by_name);
    map_free(&check->met_names);
    arena_free(&check->arena);
}

// `Array<Klass*>` is a name, and `net::*` a glob.
static bool type_matches(const struct check *check, const struct report *report, const char *text,
                         bool allows_glob)
{
    SCOPED(arena_free) struct arena arena = {0};
    struct pattern pattern = pattern_new(text, &arena);

    return report_is_called(check->store, report, &pattern, false) ||
           (allows_glob && is_glob(text) && report_is_called(check->store, report, &pattern, true));
}

bool check_names_type(const struct check *check, const struct report *report)
{
    VECTOR_EACH (rule, &check->rules.list)
        VECTOR_EACH (type, &rule->types)
            if (!rule->is_acceptance && type_matches(check, report, type->text, false))
                return true;
    return false;
}

static bool rule_applies(const struct check *check, struct rule *rule, const struct report *report)
{
    bool is_type = !rule->types.count;
    bool is_source = !rule->sources.count;

    VECTOR_EACH (type, &rule->types)
        is_type = is_type || type_matches(check, report, type->text, true);
    VECTOR_EACH (source, &rule->sources)
        is_source = is_source || source_matches(report->path, source->text);
    if (!is_type || !is_source)
        return false;
    VECTOR_EACH (type, &rule->types)
        type->has_matched |= type_matches(check, report, type->text, true);
    VECTOR_EACH (source, &rule->sources)
        source->has_matched |= source_matches(report->path, source->text);
    return true;
}

static void accept_gaps(struct trial *trial, struct rule *rule)
{
    trial->reason = rule->reason;
    trial->accepts_all |= rule->gaps.count == 0;
    VECTOR_EACH (gap, &rule->gaps)
        VECTOR_EACH (hole, &trial->holes) {
            if (!strings_equal(hole->after, gap->text))
                continue;
            gap->has_matched = true;
            trial->accepted.bytes += hole->is_accepted ? 0 : hole->unused.bytes;
            trial->accepted.bits += hole->is_accepted ? 0 : hole->unused.bits;
            hole->is_accepted = true;
        }
}

static const char *describe_cure(const struct trial *trial)
{
    const struct report_reorder *reorder = trial->report->reorder;
    SCOPED(text_free) struct text cure = {0};

    if (!reorder || !reorder->count)
        return NULL;
    text_printf(&cure, "this order makes it %" PRIu64 " bytes: ", reorder->size);
    ARRAY_EACH (member, reorder->members, reorder->count)
        text_printf(&cure, "%s%s", member == reorder->members ? "" : ", ",
                    member->name ? member->name : "(anonymous)");
    return arena_strdup(&trial->check->arena, cure.data);
}

// Finishes "'NAME' ..." with the gaps, and takes the text.
static void add_finding(struct trial *trial, const char *rule, struct text *claim, bool is_deep,
                        bool counts_bits)
{
    text_add_holes(claim, &trial->holes, counts_bits);
    if (is_deep)
        text_add_inner_holes(claim, trial->report);

    struct finding finding = {
        rule,
        arena_printf(&trial->check->arena, "'%s' %s", trial->report->name, text_string(claim)),
        describe_cure(trial)};
    VECTOR_PUSH(&trial->findings, finding);
    text_free(claim);
}

// Whether `amount` breaks `limit` even with what is accepted taken off.
static bool exceeds(struct trial *trial, uint64_t amount, uint64_t accepted, uint64_t limit)
{
    bool is_excused =
        trial->accepts_all || (amount != UNKNOWN && amount - MIN(accepted, amount) <= limit);

    trial->was_excused |= amount > limit && is_excused;
    return amount > limit && !is_excused;
}

#define UNPROVEN "is partly unknown, so it cannot be shown to"

static void judge_padding(struct trial *trial, const struct limits *limits)
{
    const struct report *report = trial->report;
    struct padding deep = report->deep_padding;
    uint64_t bytes = limits->is_deep ? deep.bytes : report->padding.bytes;
    uint64_t bits =
        deep.bytes == UNKNOWN || deep.bits == UNKNOWN ? UNKNOWN : 8 * deep.bytes + deep.bits;
    struct text claim = {0};

    if (limits->max_padding != UNKNOWN &&
        exceeds(trial, bytes, trial->accepted.bytes, limits->max_padding)) {
        if (bytes == UNKNOWN)
            text_printf(&claim, UNPROVEN " have at most %" PRIu64 " bytes of padding",
                        limits->max_padding);
        else
            text_printf(&claim, "has %" PRIu64 " byte%s of padding, above the limit of %" PRIu64,
                        bytes, plural(bytes), limits->max_padding);
        add_finding(trial, "max-padding", &claim, limits->is_deep, false);
    }
    if (limits->forbids_padding &&
        exceeds(trial, bits, 8 * trial->accepted.bytes + trial->accepted.bits, 0)) {
        text_add(&claim, bits == UNKNOWN ? UNPROVEN " have no padding" : "has padding");
        add_finding(trial, "no-padding", &claim, true, true);
    }
}

// A member that asks to be set apart was put where it is on purpose.
static void judge_order(struct trial *trial)
{
    const struct report *report = trial->report;
    uint64_t savings = report_savings(report);
    struct text claim = {0};

    VECTOR_EACH (hole, &trial->holes)
        if (hole->is_requested)
            return;
    if (report->padding.bytes == UNKNOWN || savings == UNKNOWN) {
        trial->obstacle =
            savings == UNKNOWN ? report->reorder->refusal : "part of its layout is unknown";
        trial->was_excused |= trial->reason != NULL;
    } else if (exceeds(trial, savings, trial->accepted.bytes, 0)) {
        text_printf(&claim, "is %" PRIu64 " bytes, but could be %" PRIu64, report->size,
                    report->size - savings);
        add_finding(trial, "reorder", &claim, false, false);
    }
}

static void judge(struct trial *trial, const struct limits *limits)
{
    uint64_t size = trial->report->size;
    struct text claim = {0};

    trial->counts_deep |= limits->is_deep || limits->forbids_padding;
    trial->counts_bits |= limits->forbids_padding;
    if (limits->max_size != UNKNOWN && size > limits->max_size) {
        if (size == UNKNOWN)
            text_printf(&claim, UNPROVEN " fit in %" PRIu64 " bytes", limits->max_size);
        else
            text_printf(&claim, "is %" PRIu64 " bytes, above the limit of %" PRIu64, size,
                        limits->max_size);
        add_finding(trial, "max-size", &claim, false, false);
    }
    judge_padding(trial, limits);
    if (limits->wants_smallest_order)
        judge_order(trial);
}

// Describes the first measure that grew from `before` to `after`. Becoming unknown is growth.
static bool describe_growth(const struct trial *trial, const struct report *before,
                            const struct report *after, struct text *text)
{
    const struct {
        const char *name;
        uint64_t before, after;
        bool counts;
    } measures[] = {
        {"size", before->size, after->size, true},
        {"padding", before->padding.bytes, after->padding.bytes, true},
        {"deep padding", before->deep_padding.bytes, after->deep_padding.bytes, trial->counts_deep},
        {"unused bits", before->deep_padding.bits, after->deep_padding.bits, trial->counts_bits},
    };
    bool is_forward = after == trial->report;

    for (size_t i = 0; i < ARRAY_LENGTH(measures); i++) {
        uint64_t low = measures[i].before;
        uint64_t high = measures[i].after;

        if (!measures[i].counts || high <= low)
            continue;
        if (high == UNKNOWN)
            text_printf(text, "its %s is %s", measures[i].name,
                        is_forward ? "now unknown" : "now known");
        else
            text_printf(text, "its %s %s from %" PRIu64 " to %" PRIu64, measures[i].name,
                        is_forward ? "grew" : "shrank", is_forward ? low : high,
                        is_forward ? high : low);
        return true;
    }
    return false;
}

// A type that is no worse than one of its name's layouts in the baseline is accepted as it is.
static void compare_with_baseline(struct trial *trial, const struct known_layout *known,
                                  struct judgement *judgement)
{
    const struct report *report = trial->report;
    const struct report *best = NULL;
    SCOPED(text_free) struct text change = {0};

    for (; known; known = known->next) {
        text_truncate(&change, 0);
        if (!describe_growth(trial, known->report, report, &change) &&
            (!best || report_signature(known->report) == report_signature(report)))
            best = known->report;
    }
    trial->was_excused |= best && trial->findings.count;
    trial->reason = trial->findings.count ? "it is in the baseline" : trial->reason;
    trial->findings.count = 0;
    if (!best) {
        text_insert(&change, 0, "is worse than in the baseline; ");
        add_finding(trial, "baseline", &change, trial->counts_deep, trial->counts_bits);
        return;
    }
    if (report->padding.bytes != UNKNOWN)
        trial->obstacle = NULL;
    text_truncate(&change, 0);
    judgement->has_improved = describe_growth(trial, report, best, &change);
    if (judgement->has_improved)
        judgement->remark = arena_strdup(&trial->check->arena, change.data);
}

static void apply_rules(struct trial *trial)
{
    struct check *check = trial->check;
    bool has_rule = limits_are_set(&check->limits);

    VECTOR_EACH (rule, &check->rules.list)
        if (rule->is_acceptance && rule_applies(check, rule, trial->report))
            accept_gaps(trial, rule);
    judge(trial, &check->limits);
    VECTOR_EACH (rule, &check->rules.list)
        if (!rule->is_acceptance && rule_applies(check, rule, trial->report)) {
            has_rule = true;
            judge(trial, &rule->limits);
        }
    if (!has_rule)
        judge_order(trial);
}

void check_type(struct check *check, const struct report *report)
{
    struct trial trial = {.check = check, .report = report};
    struct judgement judgement = {.report = report};
    const struct known_layout *known = map_get(
        &check->baseline_by_name, hash_mix_string(hash_string(report->target), report->name));

    map_add(&check->met_names, hash_string(report->name));
    list_holes(report, &trial.holes);
    apply_rules(&trial);
    if (known)
        compare_with_baseline(&trial, known, &judgement);

    judgement.verdict = trial.findings.count ? VERDICT_FAILED
                        : trial.was_excused  ? VERDICT_ACCEPTED
                        : trial.obstacle     ? VERDICT_NOT_JUDGED
                                             : VERDICT_PASSED;
    if (!judgement.remark && judgement.verdict >= VERDICT_ACCEPTED)
        judgement.remark = judgement.verdict == VERDICT_ACCEPTED ? trial.reason : trial.obstacle;
    judgement.findings = ARENA_COPY_VECTOR(&check->arena, &trial.findings);
    judgement.finding_count = trial.findings.count;
    check->counts[judgement.verdict]++;
    VECTOR_PUSH(&check->judgements, judgement);
    VECTOR_FREE(&trial.findings);
    VECTOR_FREE(&trial.holes);
}

struct error *check_use_baseline(struct check *check, const report_list *reports)
{
    AUTO(free) string_list targets = {0};

    VECTOR_EACH (each, &check->baseline) {
        uint64_t key = hash_mix_string(hash_string((*each)->target), (*each)->name);
        struct known_layout known = {*each, map_get(&check->baseline_by_name, key)};

        map_put(&check->baseline_by_name, key, arena_copy(&check->arena, &known, sizeof known));
        string_list_add_once(&targets, (*each)->target);
    }
    VECTOR_EACH (each, reports)
        if (targets.count && !string_list_has(&targets, (*each)->target))
            return error_with_cure(error_new(ERROR_INPUT,
                                             "the baseline is for target %s, but %s is for %s",
                                             targets.items[0], (*each)->input, (*each)->target),
                                   "keep one baseline for each target");
    return NULL;
}

static void report_unmatched(const struct check *check, const selector_list *values,
                             const char *key, const char *noun, problem_list *problems)
{
    VECTOR_EACH (value, values)
        if (!value->has_matched)
            problems_add(
                problems,
                error_with_cure(error_new(ERROR_NOTHING, "%s:%u: '%s = %s' matches no %s",
                                          check->rules.path, value->line, key, value->text, noun),
                                "correct or remove it; -fno-eliminate-unused-debug-types keeps the "
                                "types that no code uses"));
}

void check_finish(struct check *check, problem_list *problems)
{
    VECTOR_EACH (each, &check->baseline)
        if (map_add(&check->met_names, hash_string((*each)->name)))
            VECTOR_PUSH(&check->vanished, (*each)->name);
    VECTOR_EACH (rule, &check->rules.list) {
        report_unmatched(check, &rule->types, "type", "type", problems);
        report_unmatched(check, &rule->sources, "source", "type", problems);
        report_unmatched(check, &rule->gaps, "after", "gap", problems);
    }
}
