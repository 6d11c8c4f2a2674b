#include "gate/check.h"

#include "base/hash.h"
#include "base/path.h"
#include "gate/baseline.h"
#include "gate/causes.h"
#include "gate/same_layout.h"

void check_free(struct check *check)
{
    rules_free(&check->rules);
    repository_close(&check->repository);
    omissions_free(&check->omissions);
    VECTOR_FREE(&check->baseline);
    VECTOR_FREE(&check->chosen);
    VECTOR_FREE(&check->types);
    VECTOR_FREE(&check->reports);
    VECTOR_FREE(&check->findings);
    VECTOR_FREE(&check->vanished);
    arena_free(&check->arena);
}

const char *quoted_type_name(const struct check *check, const struct report *report,
                             struct arena *arena)
{
    return check->has_several_targets
               ? arena_printf(arena, "'%s' (%s)", report->name, report->target)
               : arena_printf(arena, "'%s'", report->name);
}

static bool wants_same_layout(const struct check *check)
{
    VECTOR_EACH (rule, &check->rules.list)
        if (rule->limits.wants_same_layout)
            return true;
    return check->limits.wants_same_layout;
}

// A section that excludes a type's file frees it from the default rule too.
static bool is_exempt(const struct check *check, const struct type_sections *sections)
{
    for (const struct section_match *match = sections->matches; match; match = match->next)
        if (limits_are_set(&match->rule->limits))
            return false;
    return sections->is_exempt && !limits_are_set(&check->limits);
}

static struct report *describe_type(struct check *check, const struct selected *selected,
                                    const struct section_match *sections)
{
    struct report_options wanted = {.types = true,
                                    .deep_padding = true,
                                    .each_arm = true,
                                    .order = true,
                                    .locks = check->limits.forbids_false_sharing,
                                    .vftables = check->wants_vtables,
                                    .advice = check->advice};
    AUTO(free) string_list keeps = {0};

    ARRAY_EACH (keep, check->advice.keep, check->advice.keep_count)
        VECTOR_PUSH(&keeps, *keep);
    for (const struct section_match *match = sections; match; match = match->next) {
        wanted.locks |= match->rule->limits.forbids_false_sharing;
        VECTOR_EACH (keep, &match->rule->keeps)
            VECTOR_PUSH(&keeps, keep->text);
    }
    wanted.advice.keep = keeps.items;
    wanted.advice.keep_count = keeps.count;
    return inputs_report(check->inputs, selected, &wanted, &check->arena);
}

// Of the files that declare a type, the user's own is the one to point at.
static struct position position_of(struct check *check, const struct report *report)
{
    struct report_place first = report_first_place(report);
    const struct report_place *place = &first;

    if (!first.path)
        return (struct position){report->input, 0};
    while (place->next && repository_is_system(&check->repository, report, place))
        place = place->next;
    return (struct position){repository_show(&check->repository, place), place->line};
}

static void add_type(struct check *check, const struct selected *selected,
                     const struct section_match *sections)
{
    struct report *report = describe_type(check, selected, sections);

    if (report)
        VECTOR_PUSH(&check->types, (struct checked_type){.report = report,
                                                         .selected = selected,
                                                         .sections = sections,
                                                         .position = position_of(check, report)});
}

// So that the order of the inputs does not show in the output.
static int compare_types(const void *a, const void *b)
{
    const struct checked_type *first = a;
    const struct checked_type *second = b;
    int order = strcmp(first->report->name, second->report->name);

    order = order ? order : strcmp(first->report->target, second->report->target);
    order = order ? order : strcmp(first->position.path, second->position.path);
    order = order ? order : COMPARE(first->position.line, second->position.line);
    order = order ? order : COMPARE(first->report->size, second->report->size);
    return order ? order
                 : COMPARE(hash_member_places(first->report), hash_member_places(second->report));
}

static void choose_types(struct check *check, const selection *chosen)
{
    SCOPED(arena_free) struct arena scratch = {0};
    AUTO(free) report_list headings = {0};
    AUTO(free) struct type_sections *sections = xcalloc(chosen->count, sizeof *sections);

    VECTOR_EACH (selected, chosen)
        VECTOR_PUSH(&headings, inputs_report_heading(check->inputs, *selected, &scratch));

    AUTO(free)
    bool *is_incidental =
        find_incidental_types(&check->query, chosen, &headings, &check->repository);
    for (size_t i = 0; i < chosen->count; i++)
        sections[i].is_incidental = is_incidental[i];
    match_sections(&check->rules, check->inputs, chosen, &headings, &check->repository, sections,
                   &check->arena);
    for (size_t i = 0; i < headings.count; i++)
        if (sections[i].is_incidental || is_exempt(check, &sections[i]))
            omissions_add(&check->omissions,
                          sections[i].is_incidental ? OMITTED_AS_SYSTEM
                                                    : OMITTED_BY_EXCLUDED_SOURCE,
                          headings.items[i]->name, headings.items[i]->size);
        else
            add_type(check, chosen->items[i], sections[i].matches);
}

void check_select(struct check *check, problem_list *problems)
{
    check->query.ignores_input_order = true;
    check->query.wants_inputs = wants_same_layout(check);
    check->query.omissions = &check->omissions;
    inputs_select(check->inputs, &check->query, &check->chosen);
    choose_types(check, &check->chosen);
    VECTOR_SORT(&check->types, compare_types);
    VECTOR_EACH (type, &check->types) {
        VECTOR_PUSH(&check->reports, (struct report *)type->report);
        check->has_several_targets |=
            !strings_equal(type->report->target, check->reports.items[0]->target);
    }
    if (!check->chosen.count || check->types.count)
        return;
    problems_add(
        problems,
        error_with_cure(
            error_new(ERROR_NOTHING,
                      "nothing to check: every selected type is %sfrom a system header",
                      check->omissions.counts[OMITTED_BY_EXCLUDED_SOURCE] ? "excluded or " : ""),
            "name one with -t, or keep your own unused types with "
            "-fno-eliminate-unused-debug-types"));
}

void check_judge(struct check *check)
{
    SCOPED(map_free) struct map partners = {0};
    AUTO(free) checked_type_list across_inputs = {0};

    baseline_find_partners(check, &partners);
    VECTOR_EACH (type, &check->types) {
        struct type_check state = {.check = check, .type = type, .report = type->report};
        const struct partner *partner = map_get(&partners, (uintptr_t)type->report);

        apply_limits(&state);
        if (partner)
            baseline_compare(&state, partner);
        if (state.wants_same_layout)
            VECTOR_PUSH(&across_inputs, type);
        VECTOR_FREE(&state.holes);
    }
    check->has_nothing_to_compare =
        across_inputs.count && !check_same_layouts(check, &across_inputs);
    VECTOR_EACH (type, &check->types) {
        type->verdict = type->findings     ? VERDICT_FAILED
                        : type->acceptance ? VERDICT_ACCEPTED
                        : type->obstacle   ? VERDICT_NOT_JUDGED
                                           : VERDICT_PASSED;
        check->counts[type->verdict]++;
    }
    gather_findings(check);
}

// Under a selection a pattern may be meant for the rest, so only one that can match nothing in the
// inputs is mentioned, and it does not fail the run.
static void report_unmatched(const struct check *check, const struct rule *rule,
                             const selector_list *values, const char *key, const char *noun,
                             problem_list *problems)
{
    bool is_narrowed = query_is_narrowed(&check->query);

    VECTOR_EACH (value, values) {
        if (value->has_matched || (is_narrowed && !value->matches_nothing))
            continue;

        struct error *error =
            error_with_cure(error_new(ERROR_NOTHING, "%s:%u: '%s = %s' matches no %s", rule->path,
                                      value->line, key, value->text, noun),
                            "correct or remove it; -fno-eliminate-unused-debug-types keeps the "
                            "types that no code uses");
        if (is_narrowed || values == &rule->excluded_sources)
            problems_add_note(problems, error);
        else
            problems_add(problems, error);
    }
}

// A type that is left as its author meant it has been looked at, though it is not judged.
static bool knows_no_type(const struct check *check)
{
    VECTOR_EACH (type, &check->types)
        if (type->verdict != VERDICT_NOT_JUDGED ||
            type->obstacle == type->report->reorder->left_alone)
            return false;
    return true;
}

void check_report_gaps(const struct check *check, problem_list *problems)
{
    if (!check->types.count)
        return;
    report_unmatched_filters(&check->query, problems);
    VECTOR_EACH (rule, &check->rules.list) {
        report_unmatched(check, rule, &rule->types, "type", "type", problems);
        report_unmatched(check, rule, &rule->sources, "source", "type", problems);
        report_unmatched(check, rule, &rule->excluded_sources, "exclude-source", "type", problems);
        report_unmatched(check, rule, &rule->gaps, "after", "gap", problems);
        report_unmatched(check, rule, &rule->keeps, "keep", "member", problems);
    }
    if (check->has_nothing_to_compare)
        problems_add(
            problems,
            error_with_cure(error_new(ERROR_NOTHING, "--same-layout: no type is in two inputs"),
                            "pass one build of the same source for each target"));
    else if (knows_no_type(check))
        problems_add(problems,
                     error_with_cure(
                         error_new(ERROR_NOTHING, "no type could be judged; for '%s', %s",
                                   check->reports.items[0]->name, check->types.items[0].obstacle),
                         "supply what is unknown, or set a rule such as --max-size"));
}

// An exclusion that matches nothing leaves nothing unchecked, so it is only a note.
void report_unmatched_filters(const struct query *query, problem_list *problems)
{
    const struct {
        const char *option;
        const string_list *globs;
    } filters[] = {{"source", &query->sources},
                   {"exclude", &query->excludes},
                   {"exclude-source", &query->excluded_sources}};

    ARRAY_EACH (filter, filters, ARRAY_LENGTH(filters))
        VECTOR_EACH (glob, filter->globs) {
            if (omissions_have_matched(query->omissions, *glob))
                continue;

            struct error *error =
                error_new(ERROR_NOTHING, "--%s '%s' matches no %stype", filter->option, *glob,
                          query_takes_all(query) ? "" : "selected ");
            if (filter->globs == &query->sources && query_takes_all(query))
                problems_add(problems,
                             error_with_cure(error, "--all --format json shows each type's file"));
            else
                problems_add_note(problems, error);
        }
}

// `visited` holds the folders that are known to have none above them.
static char *find_rules_above(const char *path, struct map *visited)
{
    AUTO(free) char *folder = xstrdup(path);

    for (char *slash; (slash = strrchr(folder, '/'));) {
        *slash = '\0';
        if (!map_add(visited, hash_string(folder)))
            break;

        AUTO(free) char *candidate = xasprintf("%s/" DEFAULT_RULES_FILE, folder);
        if (file_exists(candidate))
            return TAKE(candidate);
    }
    return NULL;
}

char *find_unused_rules(const struct check *check)
{
    SCOPED(map_free) struct map visited = {0};
    char *found = find_rules_above(check->repository.here, &visited);

    for (size_t i = 0; !found && i < check->reports.count; i++)
        if (check->reports.items[i]->path && path_is_absolute(check->reports.items[i]->path))
            found = find_rules_above(check->reports.items[i]->path, &visited);
    return found;
}
