// `layoutdump census --pid PID` and `layoutdump census --core CORE PROGRAM`
#include "cli/run.h"

#include "base/clock.h"
#include "live/process/live.h"
#include "render/census.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>

enum format {
    FORMAT_TEXT,
    FORMAT_JSON,
    FORMAT_HTML,
};

struct census_options {
    uint64_t process; // or 0
    const char *core_path, *rules_path;
    string_list assertions, roots;
    uint64_t pause_limit;  // in nanoseconds
    uint64_t interval;     // in nanoseconds; 0 if not given
    uint64_t sample_count; // or UNKNOWN
    uint64_t top;          // or 0
    bool lists_instances;
    enum sort_key sort_key;
    enum format format;
};

static const struct choice formats[] = {
    {"text", FORMAT_TEXT}, {"json", FORMAT_JSON}, {"html", FORMAT_HTML}, {0}};
static const struct choice sort_keys[] = {{"bytes", SORT_BYTES},
                                          {"instances", SORT_INSTANCES},
                                          {"padding", SORT_PADDING},
                                          {"savings", SORT_SAVINGS},
                                          {"size", SORT_SIZE},
                                          {"name", SORT_NAME},
                                          {0}};

#define OWNER struct census_options
// clang-format off
static const struct option_spec census_specs[] = {
    {"pid", 0, "PID", "a running process, which is paused only while it is copied",
     NUMBER(process, 1, INT32_MAX)},
    {"core", 0, "FILE", "a core file of PROGRAM", STRING(core_path)},
    {"sort", 0, "KEY", "order the classes by", CHOICE(sort_key, sort_keys)},
    {"top", 0, "N", "only the first N classes and candidates", NUMBER(top, 1, UINT32_MAX)},
    {"instances", 0, NULL, "list each instance of the -t classes, with its members",
     FLAG(lists_instances)},
    {"assert", 0, "EXPR", "must hold for each of those instances", LIST(assertions)},
    {"config", 0, "FILE", "assertions by class; the default is .layoutdump.ini",
     STRING(rules_path)},
    {"root", 0, "TYPE@ADDRESS", "an object to start from; TYPE[N]@ADDRESS for an array",
     LIST(roots)},
    {"pause-limit", 0, "TIME", "how long threads may take to stop; the default is 2s",
     DURATION(pause_limit)},
    {"every", 0, "TIME", "count again and again, such as every 1s", DURATION(interval)},
    {"count", 0, "N", "stop after N counts", NUMBER(sample_count, 1, UINT32_MAX)},
};

static const struct option_spec format_specs[] = {
    {"format", 0, "FORMAT", "the output's format", CHOICE(format, formats)},
};
// clang-format on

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

// An interrupt or the end of the process ends the sampling, and what there is gets reported. So
// does a broken assertion, since its instances can be shown only from the latest sample.
static void sample(struct run *run, struct census *census, struct history *history)
{
    const struct census_options *options = run->own_options;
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
        AUTO(error_free) struct error *error = census_take(census);
        if (error && history->seconds.count && live_has_ended((pid_t)options->process)) {
            print_note("process %" PRIu64 " has exited", options->process);
            break;
        }
        if (!run_check(run, TAKE(error)))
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
    const struct census_options *options = run->own_options;
    struct census_view view = {census, history, output_stream(&run->output),
                               options->top ? options->top : SIZE_MAX};
    struct page page = run_page(run);

    census_sort(&census->rows, options->sort_key);
    if (options->top)
        census_sort_candidates(&census->unconfirmed);
    else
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
    if (census->target.inputs)
        census_explain(census);
}

static void run_census(struct run *run, const void *own)
{
    const struct census_options *options = own;
    SCOPED(rules_free) struct rules rules = {0};
    SCOPED(history_free) struct history history = {0};
    SCOPED(census_close) struct census census = {0};
    struct census_request request = {
        .source = {(pid_t)options->process, options->pause_limit, options->core_path,
                   options->core_path ? run->options.paths.items[0] : NULL,
                   &run->options.extra_paths},
        .options = run_inputs_options(run),
        .query = &run->options.query,
        .assertions = &options->assertions,
        .roots = &options->roots,
        .rules = &rules,
        .wants_instances = options->lists_instances,
    };
    bool is_ready = false;

    if (run_check(run, load_rules(options->rules_path, &rules)) &&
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

static struct error *validate(const struct common_options *common, const void *own)
{
    const struct census_options *options = own;

    if (!options->process == !options->core_path ||
        common->paths.count != (options->core_path != NULL))
        return error_new(ERROR_INPUT, "census takes either --pid PID, or --core CORE PROGRAM");
    if ((options->lists_instances || options->assertions.count) && query_takes_all(&common->query))
        return error_new(ERROR_INPUT, "--instances and --assert need a class: add -t NAME");
    if (options->interval && options->core_path)
        return error_new(ERROR_INPUT, "--every needs a running process: use --pid");
    if (options->sample_count != UNKNOWN && !options->interval)
        return error_new(ERROR_INPUT, "--count needs --every");
    return NULL;
}

const struct command census_command = {
    .name = "census",
    .summary = "count the live objects of a process or a core file",
    .usage = STRINGS("[OPTION]... --pid PID", "[OPTION]... --core FILE PROGRAM"),
    .description = "Counts the objects of each class that are alive, with the memory and the "
                   "padding that they take. It exits with 1 if an assertion is broken.",
    .examples = STRINGS("layoutdump census --pid 4242 --top 10",
                        "layoutdump census --core core app -t Customer --assert 'age >= 18'",
                        "layoutdump census --pid 4242 --every 1s --count 60"),
    .tables = TABLES(OPTION_TABLE("Counting", census_specs), &name_options, &source_options,
                     &debug_file_options, &reading_options, OPTION_TABLE("General", format_specs),
                     &output_options, &general_options),
    .defaults = &(const struct census_options){.sample_count = UNKNOWN,
                                               .sort_key = SORT_BYTES,
                                               .pause_limit = 2 * NANOSECONDS_PER_SECOND},
    .options_size = sizeof(struct census_options),
    .validate = validate,
    .run = run_census,
};
