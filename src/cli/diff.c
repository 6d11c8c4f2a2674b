// `layoutdump diff [SELECT] OLD NEW`
#include "cli/run.h"

#include "render/changes.h"

struct side {
    struct program *program;
    report_list reports;
    struct arena arena;
};

static void side_free(struct side *side)
{
    VECTOR_FREE(&side->reports);
    arena_free(&side->arena);
    program_free(side->program);
}

static struct side read_side(struct run *run, size_t index)
{
    struct side side = {.program = run_open_program(run, &run->options.inputs.items[index], 1)};
    AUTO(free) selection chosen = {0};

    program_select(side.program, &run->options.query, &chosen);
    VECTOR_EACH (selected, &chosen) {
        struct report *report =
            program_report(side.program, *selected,
                           &(struct wishes){.types = true, .vftables = true}, &side.arena);

        if (report)
            VECTOR_PUSH(&side.reports, report);
    }
    program_explain_unknowns(side.program);
    return side;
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
    SCOPED(side_free) struct side before = read_side(run, 0);
    SCOPED(side_free) struct side after = read_side(run, 1);
    SCOPED(diff_free) struct diff diff = {0};
    struct page page = run_page(run);

    forgive_absences(&before.program->problems, &after.program->problems);
    forgive_absences(&after.program->problems, &before.program->problems);
    run_drain(run, before.program);
    run_drain(run, after.program);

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
