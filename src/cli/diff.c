// `layoutdump diff [SELECT] OLD NEW`
#include "cli/run.h"

#include "cli/shortfall.h"
#include "gate/system_types.h"
#include "inputs/select.h"
#include "render/changes.h"
#include "render/findings.h"

enum format {
    FORMAT_TEXT,
    FORMAT_JSON,
    FORMAT_GITHUB,
    FORMAT_MARKDOWN,
};

struct diff_options {
    enum format format;
};

static const struct choice formats[] = {{"text", FORMAT_TEXT},
                                        {"json", FORMAT_JSON},
                                        {"github", FORMAT_GITHUB},
                                        {"markdown", FORMAT_MARKDOWN},
                                        {0}};

#define OWNER struct diff_options
// clang-format off
static const struct option_spec format_specs[] = {
    {"format", 0, "FORMAT", "the output's format", CHOICE(format, formats)},
};
// clang-format on

struct side {
    struct inputs *inputs;
    selection chosen;
    struct diff_side types;
    problem_list problems;
    struct arena arena;
};

static void side_free(struct side *side)
{
    VECTOR_FREE(&side->types.selected);
    VECTOR_FREE(&side->types.held);
    VECTOR_FREE(&side->chosen);
    map_free(&side->types.incidental);
    arena_free(&side->arena);
    inputs_free(side->inputs);
}

// What the user has excluded stays out, even where a selected type holds it.
static void drop_excluded(const struct query *query, report_list *reports)
{
    struct query exclusions = {.excludes = query->excludes,
                               .excluded_sources = query->excluded_sources,
                               .skips_system = query->skips_system};
    size_t kept = 0;

    VECTOR_EACH (report, reports)
        if (query_admits(&exclusions, (*report)->name, (*report)->path, (*report)->is_system))
            reports->items[kept++] = *report;
    reports->count = kept;
}

static struct inputs *open_side(struct run *run, const char *path, struct side *side)
{
    struct inputs_options settings = run_inputs_options(run);

    settings.problems = &side->problems;
    side->inputs = run_open_inputs(run, settings, &path, 1);
    return side->inputs;
}

static void select_types(struct run *run, const struct query *query, struct side *before,
                         struct side *after)
{
    struct inputs *sides[2];
    selection chosen[2] = {0};

    sides[0] = open_side(run, run->options.paths.items[0], before);
    sides[1] = open_side(run, run->options.paths.items[1], after);
    inputs_select_pair(sides, query, chosen);
    before->chosen = chosen[0];
    after->chosen = chosen[1];
}

static void describe_side(const struct query *query, const struct repository *repository,
                          struct side *side)
{
    const struct report_options wanted = {
        .types = true, .vftables = true, .deep_padding = true, .each_arm = true};
    struct diff_side *types = &side->types;
    AUTO(free) report_list reports = {0};

    VECTOR_EACH (selected, &side->chosen)
        VECTOR_PUSH(&reports, inputs_report(side->inputs, *selected, &wanted, &side->arena));
    inputs_explain_unknowns(side->inputs);

    AUTO(free)
    bool *is_incidental = find_incidental_types(query, &side->chosen, &reports, repository);
    for (size_t i = 0; i < reports.count; i++) {
        if (reports.items[i])
            VECTOR_PUSH(&types->selected, reports.items[i]);
        if (is_incidental[i])
            map_add(&types->incidental, (uintptr_t)reports.items[i]);
    }
    if (query_picks_types(query))
        gather_held_types(side->inputs, &types->selected, &types->selected, &wanted, &types->held,
                          &side->arena);
    drop_excluded(query, &types->held);
}

static bool lacks(const problem_list *problems, const char *request)
{
    VECTOR_EACH (problem, problems)
        if (strings_equal(problem->unanswered, request))
            return true;
    return false;
}

// A type that only one side has is a change, not an error.
static void forgive_absences(problem_list *problems, const problem_list *other_side)
{
    size_t kept = 0;

    VECTOR_EACH (problem, problems) {
        if (problem->unanswered && !lacks(other_side, problem->unanswered))
            error_free(problem->error);
        else
            problems->items[kept++] = *problem;
    }
    problems->count = kept;
}

static void note_omissions(struct run *run, const struct query *query, const struct diff *diff)
{
    AUTO(free) char *omissions = describe_omissions(query->omissions);

    report_unmatched_filters(query, &run->problems);
    run_report_problems(run, &run->problems);
    if (omissions)
        print_note("%s", omissions);
    if (diff->lone_system_types)
        print_note("skipped %zu type%s from system headers that only one side describes",
                   diff->lone_system_types, plural(diff->lone_system_types));
}

static void print_diff(struct run *run, enum format format, const struct diff *diff)
{
    struct page page = run_page(run);

    if (format == FORMAT_JSON)
        write_diff(&(struct json){.out = page.out}, diff);
    else if (format == FORMAT_GITHUB)
        write_diff_github(page.out, diff, run_failure(run));
    else if (format == FORMAT_MARKDOWN)
        write_diff_markdown(page.out, diff, run_failure(run));
    else
        draw_diff(&page, diff);
    run_check(run, output_commit(&run->output));
}

static void run_diff(struct run *run, const void *own)
{
    enum format format = ((const struct diff_options *)own)->format;
    SCOPED(repository_close) struct repository repository = {0};
    SCOPED(side_free) struct side before = {0};
    SCOPED(side_free) struct side after = {0};
    SCOPED(diff_free) struct diff diff = {0};
    SCOPED(omissions_free) struct omissions omissions = {0};
    struct query query = run->options.query;

    query.ignores_input_order = query.keeps_baselines = true;
    query.omissions = &omissions;
    repository_open(&repository);
    select_types(run, &query, &before, &after);
    describe_side(&query, &repository, &before);
    describe_side(&query, &repository, &after);
    forgive_absences(&before.problems, &after.problems);
    forgive_absences(&after.problems, &before.problems);
    run_report_problems(run, &before.problems);
    run_report_problems(run, &after.problems);

    // Against a side that could not be read, everything would look added or removed.
    if (run->code == EXIT_FINE || (before.types.selected.count && after.types.selected.count)) {
        diff_types(&before.types, &after.types, &query, &repository, &diff);
        note_omissions(run, &query, &diff);
    } else if (format == FORMAT_TEXT || format == FORMAT_JSON) {
        return;
    }
    print_diff(run, format, &diff);
    if (diff.types.count)
        run_raise(run, EXIT_FINDINGS);
}

static struct error *validate(const struct common_options *common, const void *own)
{
    (void)own;
    if (common->paths.count != 2)
        return error_new(
            ERROR_INPUT,
            "diff takes two inputs, OLD and NEW; a directory or @LIST can stand for several files");
    return NULL;
}

const struct command diff_command = {
    .name = "diff",
    .summary = "compare two builds or snapshots",
    .usage = STRINGS("[OPTION]... OLD NEW"),
    .description = "Lists the types whose layouts or vtables differ, and exits with 1 if there are "
                   "any. It is no full ABI check: functions and enumerators are not compared. OLD "
                   "and NEW are each a file, a directory, a snapshot or an @LIST.",
    .examples = STRINGS("layoutdump diff old/libfoo.so new/libfoo.so",
                        "layoutdump diff -t 'net::*' layout.json build/"),
    .tables = TABLES(&name_options, &source_options, &file_options, &input_options,
                     &debug_file_options, &reading_options, OPTION_TABLE("General", format_specs),
                     &output_options, &general_options),
    .defaults = &(const struct diff_options){0},
    .options_size = sizeof(struct diff_options),
    .validate = validate,
    .run = run_diff,
};
