// `layoutdump diff [SELECT] OLD NEW`
#include "cli/run.h"

#include "render/changes.h"

struct side {
    struct inputs *inputs;
    report_list reports;
    problem_list problems;
    struct arena arena;
};

static void side_free(struct side *side)
{
    VECTOR_FREE(&side->reports);
    arena_free(&side->arena);
    inputs_free(side->inputs);
}

static void read_side(struct run *run, const char *path, struct side *side)
{
    const struct report_options wanted = {.types = true, .vftables = true};
    AUTO(free) selection chosen = {0};

    side->inputs = run_open_inputs(run, &path, 1, &side->problems);
    inputs_select(side->inputs, &run->options.query, &chosen);
    VECTOR_EACH (selected, &chosen) {
        struct report *report = inputs_report(side->inputs, *selected, &wanted, &side->arena);

        if (report)
            VECTOR_PUSH(&side->reports, report);
    }
    inputs_explain_unknowns(side->inputs);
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

void command_diff(struct run *run)
{
    SCOPED(side_free) struct side before = {0};
    SCOPED(side_free) struct side after = {0};
    SCOPED(diff_free) struct diff diff = {0};
    struct page page = run_page(run);

    read_side(run, run->options.paths.items[0], &before);
    read_side(run, run->options.paths.items[1], &after);
    forgive_absences(&before.problems, &after.problems);
    forgive_absences(&after.problems, &before.problems);
    run_report_problems(run, &before.problems);
    run_report_problems(run, &after.problems);

    // Against a side that could not be read, everything would look added or removed.
    if (run->code != EXIT_FINE && (!before.reports.count || !after.reports.count))
        return;
    diff_types(&before.reports, &after.reports, &diff);
    if (run->options.format == FORMAT_JSON)
        write_diff(&(struct json){.out = page.out}, &diff);
    else
        draw_diff(&page, &diff);
    run_check(run, output_commit(&run->output));
    if (diff.types.count)
        run_raise(run, EXIT_FINDINGS);
}
