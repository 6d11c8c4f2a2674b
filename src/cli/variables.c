#include "cli/variables.h"

#include "inputs/variables.h"
#include "render/variables.h"
#include "report/write.h"

static void print_variables(struct variables_view *view, struct variables_report *report)
{
    size_t count = report->variables.count;
    size_t shown = view->top ? MIN(view->top, count) : count;
    struct json json = {.out = view->page.out};

    variables_report_finish(report, view->sort_key == SORT_KEY_COUNT ? SORT_SIZE : view->sort_key);
    if (!view->is_json) {
        draw_variables(&view->page, report, shown);
        return;
    }
    snapshot_begin(&json);
    json_end_list(&json);
    write_variables(&json, report, shown);
    snapshot_end(&json);
}

void show_variables(struct run *run, struct variables_view view)
{
    struct inputs_options settings = run_inputs_options(run);
    SCOPED(variables_report_free) struct variables_report report = {0};

    settings.read.wants_values = settings.read.wants_named_values = true;
    AUTO(inputs_free)
    struct inputs *inputs =
        run_open_inputs(run, settings, run->options.paths.items, run->options.paths.count);

    inputs_list_variables(inputs, &run->options.query, view.wanted, &report);
    if (report.variables.count) {
        print_variables(&view, &report);
        run_check(run, output_commit(&run->output));
    }
    if (!run->output.failure)
        inputs_explain_unknowns(inputs);
    run_report_problems(run, &run->problems);
}
