// `layoutdump census --pid PID` and `layoutdump census --core CORE PROGRAM`
#include "cli/run.h"

#include "base/clock.h"
#include "render/census.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>

static void add_sample(struct history *history, const struct census *census, uint64_t nanoseconds)
{
    history_add_moment(history, (double)nanoseconds / (double)NANOSECONDS_PER_SECOND);
    VECTOR_EACH (row, &census->rows)
        *history_value(history, row->name) += (int64_t)row->instances;
}

// Returns false if a signal asks to end.
static bool wait_until(uint64_t moment, const sigset_t *endings)
{
    for (;;) {
        struct timespec left = clock_until(moment);

        if (sigtimedwait(endings, NULL, &left) >= 0)
            return false;
        if (errno != EINTR)
            return true;
    }
}

// An interrupt ends the sampling, and what there is gets reported. So does a broken assertion,
// since its instances can be shown only from the latest sample.
static void sample(struct run *run, struct census *census, struct history *history)
{
    const struct options *options = &run->options;
    uint64_t start = clock_now();
    sigset_t endings;
    sigset_t old_mask;

    sigemptyset(&endings);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &endings, &old_mask);
    for (uint64_t due = start; history->seconds.count != options->sample_count;
         due += options->interval) {
        if (history->seconds.count && (census->violations.count || !wait_until(due, &endings)))
            break;

        uint64_t now = clock_now();
        if (!run_check(run, census_take(census)))
            break;
        due = now > due + options->interval ? now : due; // slow samples do not pile up
        add_sample(history, census, history->seconds.count ? now - start : 0);
    }
    while (!wait_until(0, &endings)) { // one that came during the last sample
    }
    pthread_sigmask(SIG_SETMASK, &old_mask, NULL);
    history_sort(history);
}

static void print_census(struct run *run, struct census *census, const struct history *history)
{
    const struct options *options = &run->options;
    struct census_view view = {census, history, output_stream(&run->output),
                               options->top ? options->top : SIZE_MAX};
    struct page page = run_page(run);

    census_sort(&census->rows, options->has_sort_key ? options->sort_key : SORT_BYTES);
    census_sort(&census->unconfirmed, SORT_NAME);
    if (options->format == FORMAT_JSON)
        write_census_json(&view);
    else if (options->format == FORMAT_HTML)
        write_census_html(&view);
    else
        draw_census(&page, &view);
    run_check(run, output_commit(&run->output));
    if (census->violations.count)
        run_raise(run, EXIT_FINDINGS);
    VECTOR_EACH (assertion, &census->assertions)
        if (assertion->checked == 0)
            print_note("no instance of '%s' was found, so '%s' was not tried", assertion->type,
                       assertion->text);
    if (census->target.inputs)
        census_explain(census);
}

void command_census(struct run *run)
{
    const struct options *options = &run->options;
    SCOPED(rules_free) struct rules rules = {0};
    SCOPED(history_free) struct history history = {0};
    SCOPED(census_close) struct census census = {0};
    struct census_request request = {
        .source = {(pid_t)options->process, options->core_path,
                   options->core_path ? options->paths.items[0] : NULL, &options->extra_paths},
        .options = run_inputs_options(run),
        .query = &options->query,
        .assertions = &options->assertions,
        .rules = &rules,
        .wants_instances = options->lists_instances,
    };
    bool is_ready = false;

    if (run_check(run, run_load_rules(run, &rules)) &&
        run_check(run, census_open(&census, &request, &is_ready)) && is_ready) {
        run_report_problems(run, &run->problems);
        if (options->interval)
            sample(run, &census, &history);
        if (options->interval ? history.seconds.count > 0 : run_check(run, census_take(&census)))
            print_census(run, &census, options->interval ? &history : NULL);
    }
    if (census.target.inputs)
        run_report_problems(run, &run->problems);
}
