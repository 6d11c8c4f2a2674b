// `layoutdump diff [SELECT] OLD NEW`
#include "cli/run.h"

#include "render/changes.h"

enum format {
    FORMAT_TEXT,
    FORMAT_JSON,
};

struct diff_options {
    enum format format;
};

static const struct choice formats[] = {{"text", FORMAT_TEXT}, {"json", FORMAT_JSON}, {0}};

#define OWNER struct diff_options
// clang-format off
static const struct option_spec format_specs[] = {
    {"format", 0, "FORMAT", "the output's format", CHOICE(format, formats)},
};
// clang-format on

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
    struct inputs_options settings = run_inputs_options(run);
    AUTO(free) selection chosen = {0};

    settings.problems = &side->problems;
    side->inputs = run_open_inputs(run, settings, &path, 1);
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

static void run_diff(struct run *run, const void *own)
{
    const struct diff_options *options = own;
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
    if (options->format == FORMAT_JSON)
        write_diff(&(struct json){.out = page.out}, &diff);
    else
        draw_diff(&page, &diff);
    run_check(run, output_commit(&run->output));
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
                   "any. OLD and NEW are each a file, a directory, a snapshot or an @LIST.",
    .examples = STRINGS("layoutdump diff old/libfoo.so new/libfoo.so",
                        "layoutdump diff -t 'net::*' layout.json build/"),
    .tables =
        TABLES(&name_options, &source_options, &file_options, &debug_file_options, &reading_options,
               OPTION_TABLE("General", format_specs), &output_options, &general_options),
    .defaults = &(const struct diff_options){0},
    .options_size = sizeof(struct diff_options),
    .validate = validate,
    .run = run_diff,
};
